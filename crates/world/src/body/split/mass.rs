//! Dividing a body's mass between the piece that is split off and the rest.
//!
//! Momentum and angular momentum are conserved if every point keeps its velocity, and the masses `m`, centres `c` and
//! inertias `I` of the two parts add up to the whole's:
//!
//! ```text
//! m = m₁ + m₂        m c = m₁ c₁ + m₂ c₂        I = I₁ about c + I₂ about c
//! ```
//!
//! That holds by itself when density gives all three. Where the user has set some of them, the piece is weighed from
//! its own colliders, with its share of the mass, and these equations are solved for the rest.

use drystone_geom::MassProperties;
use glam::{Mat3, Quat};

use crate::state::State;
use crate::tolerances::MIN_MOMENT_FRACTION;
use crate::{BodyDesc, BodyKind};

/// The settings of the piece and of the rest, given what density makes each of them weigh.
pub(super) fn divide(state: &State, body: u32, kind: BodyKind, solids: [MassProperties; 2]) -> [BodyDesc; 2] {
    let record = &state.bodies[body];
    let whole = &*record.setup;
    let by_density = BodyDesc {
        mass: None,
        center_of_mass: None,
        inertia: None,
        inertia_rotation: Quat::IDENTITY,
        weighed_from: None,
        ..whole.clone()
    };
    let (mut piece, mut rest) = (BodyDesc { kind, ..by_density.clone() }, whole.clone());
    if !record.is_dynamic() && kind != BodyKind::Dynamic {
        // For a body that is not dynamic, this is the point that it turns about.
        piece.center_of_mass = whole.center_of_mass;
    }
    // An infinite mass has no shares, and its piece is weighed by density.
    if !solids[0].mass.is_normal() || whole.mass == Some(f32::INFINITY) {
        return [piece, rest];
    }
    if !solids[1].mass.is_normal() {
        return [BodyDesc { kind, ..rest }, BodyDesc { center_of_mass: whole.center_of_mass, ..by_density }];
    }

    let given_mass = whole.mass.or_else(|| whole.weighed_from.is_some().then(|| state.solid_of(record).mass));
    let factor = given_mass.map_or(1.0, |mass| mass / (solids[0].mass + solids[1].mass));
    let [piece_solid, rest_solid] = solids.map(|solid| solid.scaled_density(factor));
    (piece.mass, rest.mass) = (given_mass.and(Some(piece_solid.mass)), given_mass.and(Some(rest_solid.mass)));
    rest.weighed_from = None;

    let is_center_given = whole.center_of_mass.is_some() || whole.weighed_from.is_some();
    let weight = state.mass_data(body);
    // The moments are infinite if the body is not dynamic, or is kept from turning. Then the rest keeps what was set.
    if (is_center_given || whole.inertia.is_some()) && weight.moments.is_finite() {
        let center = weight.center + (weight.center - piece_solid.center) * (piece_solid.mass / rest_solid.mass);
        let point_mass = MassProperties { mass: rest_solid.mass, center, inertia: Mat3::ZERO };
        let inertia =
            weight.tensor() - piece_solid.inertia_about(weight.center) - point_mass.inertia_about(weight.center);
        let (moments, axes) = MassProperties { inertia, ..point_mass }.principal_axes();
        // What was set may be so far from the shape that no solid is left over. Then the rest's shape is weighed.
        rest = BodyDesc { mass: rest.mass, ..by_density };
        if moments.min_element() > MIN_MOMENT_FRACTION * moments.max_element().abs() {
            rest.center_of_mass = is_center_given.then_some(center / record.scale);
            (rest.inertia, rest.inertia_rotation) = (Some(moments), axes);
        }
    }
    [piece, rest]
}
