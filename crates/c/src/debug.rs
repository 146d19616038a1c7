//! Debug drawing.

use drystone::glam::DVec3;
use drystone::{Aabb, DebugOptions};

use crate::boundary::*;
use crate::values::*;

/// What the debug lines show. Whatever is disabled is left out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsDebugOptions {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Is subtracted from every position, for a camera that is far from the world's origin.
    pub origin: DsPosition,
    /// Only what reaches into this box is shown. It is measured from `origin`. By default it is endless.
    pub region: DsBounds,
    /// The edges of colliders, and wheels, water and wind. By default shown.
    pub shapes: DsBool,
    /// The bounds of colliders. By default not shown.
    pub bounds: DsBool,
    /// The normals at points of contact. By default shown.
    pub contacts: DsBool,
    /// Joints, couplings, pulleys and paths. By default shown.
    pub joints: DsBool,
    /// The centres of mass of dynamic bodies. By default not shown.
    pub centers_of_mass: DsBool,
    /// The length of normals and axes, in metres. By default 0.25.
    pub marker_size: f32,
}

/// One line to draw. An array of them can go straight into a vertex buffer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsDebugLine {
    /// In the world, less the options' origin, in metres.
    pub start: DsVec3,
    /// sRGB red, green, blue and opacity. It tells what the line shows, such as a body that sleeps.
    pub start_color: [u8; 4],
    /// As `start`.
    pub end: DsVec3,
    /// The same as `start_color`.
    pub end_color: [u8; 4],
}
growable!(DsDebugOptions);

const EVERYWHERE: [DVec3; 2] = [DVec3::NEG_INFINITY, DVec3::INFINITY];

impl Default for DsDebugOptions {
    fn default() -> Self {
        let options = DebugOptions::default();
        Self {
            header: DsHeader::default(),
            origin: options.origin.into(),
            region: EVERYWHERE.into(),
            shapes: options.shapes.into(),
            bounds: options.bounds.into(),
            contacts: options.contacts.into(),
            joints: options.joints.into(),
            centers_of_mass: options.centers_of_mass.into(),
            marker_size: options.marker_size,
        }
    }
}

impl DsDebugOptions {
    fn to_engine(self) -> Outcome<DebugOptions> {
        let mut options = DebugOptions::default()
            .origin_f64(finite_point("origin", self.origin)?)
            .shapes(flag("shapes", self.shapes)?)
            .bounds(flag("bounds", self.bounds)?)
            .contacts(flag("contacts", self.contacts)?)
            .joints(flag("joints", self.joints)?)
            .centers_of_mass(flag("centers_of_mass", self.centers_of_mass)?)
            .marker_size(non_negative("marker_size", self.marker_size)?);
        let region = self.region.checked("region")?;
        options.region = (region != EVERYWHERE).then(|| Aabb { min: region[0].as_vec3(), max: region[1].as_vec3() });
        Ok(options)
    }
}

/// Fills in the default options.
#[unsafe(no_mangle)]
pub extern "C" fn ds_debug_options_init(options: PtrMut<DsDebugOptions>, size: usize) -> DsStatus {
    options.init("options", size)
}

/// Lists lines that show the world as of the last step. `options` may be null for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_debug_lines(
    world: Ptr<DsWorld>,
    options: Ptr<DsDebugOptions>,
    lines: PtrMut<DsDebugLine>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let found = world.debug_lines(options.load_or_default("options")?.to_engine()?).into_iter().map(|line| {
            let color = line.kind.color();
            DsDebugLine { start: line.start.into(), start_color: color, end: line.end.into(), end_color: color }
        });
        lines.put_list("lines", capacity, count, || Ok(found))
    })
}
