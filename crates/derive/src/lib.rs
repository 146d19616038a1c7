//! Derives that visit every field of the Drystone physics engine's state, so that none can be forgotten.
//!
//! It is not for use alone: depend on `drystone`.
#![doc(hidden)]
#![forbid(unsafe_code)]

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Field, Ident, parse_macro_input};

/// Implements `drystone`'s private trait `StateHash`: for a struct by hashing each field but those marked
/// `#[state_hash(skip)]`, and for an enum without fields by hashing the number of its variant.
#[proc_macro_derive(StateHash, attributes(state_hash))]
pub fn state_hash(input: TokenStream) -> TokenStream {
    let DeriveInput { ident, generics, data, .. } = parse_macro_input!(input);
    let body = match &data {
        Data::Struct(data) => {
            let fields = data.fields.iter().zip(data.fields.members());
            let hashed = fields.filter(|(field, _)| !is_skipped(field)).map(|(_, member)| member);
            quote! { #(crate::hash::StateHash::hash_state(&self.#hashed, hasher);)* }
        }
        // The cast does not compile if a variant has fields.
        _ => quote! { hasher.word(*self as u64); },
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let implementation = quote! {
        impl #parameters crate::hash::StateHash for #ident #arguments #bounds {
            #[inline]
            fn hash_state(&self, hasher: &mut crate::hash::StateHasher) {
                #body
            }
        }
    };
    implementation.into()
}

fn is_skipped(field: &Field) -> bool {
    let mut marks = field.attrs.iter().filter(|attribute| attribute.path().is_ident("state_hash"));
    marks.any(|mark| mark.parse_args::<Ident>().is_ok_and(|word| word == "skip"))
}

/// Implements `drystone_solver::PlainState` for a struct, by copying, writing and reading each field in the order of
/// its declaration. That order is thus the order of the stored bytes.
#[proc_macro_derive(PlainState)]
pub fn plain_state(input: TokenStream) -> TokenStream {
    let DeriveInput { ident, generics, data, .. } = parse_macro_input!(input);
    let Data::Struct(data) = data else {
        return syn::Error::new_spanned(ident, "only a struct can derive `PlainState`").into_compile_error().into();
    };
    let fields: Vec<_> = data.fields.members().collect();
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let implementation = quote! {
        impl #parameters ::drystone_solver::PlainState for #ident #arguments #bounds {
            fn copy_from(&mut self, source: &Self) {
                #(::drystone_solver::PlainState::copy_from(&mut self.#fields, &source.#fields);)*
            }

            fn write(&self, out: &mut dyn FnMut(&[u8])) {
                #(::drystone_solver::PlainState::write(&self.#fields, out);)*
            }

            fn read(&mut self, bytes: &mut ::drystone_solver::ByteReader) -> Result<(), ::drystone_solver::Damaged> {
                #(::drystone_solver::PlainState::read(&mut self.#fields, bytes)?;)*
                Ok(())
            }
        }
    };
    implementation.into()
}
