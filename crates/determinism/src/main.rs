//! Prints this platform's hashes. After a change that is meant to alter results, write them to `hashes.txt`.

fn main() {
    print!("{}", drystone_determinism::listing());
}
