//! `drystone inspect`.

use drystone::BodyId;
use std::collections::BTreeSet;
use std::io::{BufWriter, Write};

use anyhow::Result;
use clap::Args;
use drystone::{BodyKind, BodyRef, ColliderRef, Drive, Filter, JointRef, Limit};
use drystone::{DynamicMeshStrategy, Settings, ShapeDesc, ShapeForm};

use crate::Input;
use crate::simulation::Simulation;
use crate::terminal::{counted, printable};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
}

pub fn inspect(Options { input }: &Options) -> Result<()> {
    input.start_threads()?;
    let simulation = Simulation::open(input)?;
    let (world, mut out) = (simulation.world(), BufWriter::new(std::io::stdout().lock()));
    let settings = world.settings();
    let (bodies, joints) =
        (counted(world.body_count(), "body", "bodies"), counted(world.joints().count(), "joint", "joints"));
    writeln!(out, "{}: {bodies}, {joints}", printable(input.file.display()))?;
    let (gravity, time_step) = (numbers(settings.gravity.to_array()), number(settings.time_step));
    writeln!(out, "gravity {gravity} m/s², steps of {time_step} s in {} substeps", settings.substeps)?;

    for (index, body) in simulation.bodies() {
        let instance =
            simulation.instance_of(body.handle()).map(|number| format!(", instance {number}")).unwrap_or_default();
        writeln!(out, "\nbody {index}{}{instance}: {}", named(body.name()), describe_body(body))?;
        for collider in body.colliders() {
            writeln!(out, "    {}", describe_collider(world.collider(collider)?, body, &settings))?;
        }
    }
    for (index, joint) in world.joints().enumerate() {
        writeln!(out, "\njoint {index}{}: {}", named(joint.name()), describe_joint(joint, &simulation))?;
        let parts = joint.limits().iter().map(describe_limit).chain(joint.drives().iter().map(describe_drive));
        let parts = parts.chain(joint.rotation_drive().map(describe_rotation_drive));
        parts.into_iter().try_for_each(|part| writeln!(out, "    {part}"))?;
    }

    let others = [
        (world.vehicles().count(), "vehicle", "vehicles"),
        (world.ragdolls().count(), "ragdoll", "ragdolls"),
        (world.couplings().count(), "coupling", "couplings"),
        (world.pulleys().count(), "pulley", "pulleys"),
        (world.paths().count(), "path", "paths"),
        (world.waters().count(), "volume of water", "volumes of water"),
        (world.winds().count(), "wind", "winds"),
    ];
    let others = Vec::from_iter(
        others.into_iter().filter(|kind| kind.0 > 0).map(|(count, one, many)| counted(count, one, many)),
    );
    if !others.is_empty() {
        writeln!(out, "\nalso {}", others.join(", "))?;
    }

    let warnings = [simulation.warnings(), likely_mistakes(&simulation)].concat();
    writeln!(out, "\n{}", counted(warnings.len(), "warning", "warnings"))?;
    warnings.iter().try_for_each(|warning| writeln!(out, "    {}", printable(warning)))?;
    Ok(out.flush()?)
}

/// Finds set-ups that are legal, but are the usual reasons why a body falls through another.
fn likely_mistakes(simulation: &Simulation) -> Vec<String> {
    let world = simulation.world();
    let solid = |body: BodyRef<'_>| {
        let colliders = body.colliders().filter_map(|collider| world.collider(collider).ok());
        let colliders =
            colliders.filter(|collider| body.is_enabled() && collider.is_enabled() && !collider.is_sensor());
        colliders.map(|collider| collider.filter()).collect::<Vec<_>>()
    };
    let bodies = simulation.bodies();
    let key = |filter: &Filter| (filter.layers, filter.collides_with, filter.ignores, filter.group);
    let mut supports: Vec<_> =
        bodies.iter().filter(|(_, body)| body.kind() != BodyKind::Dynamic).flat_map(|(_, body)| solid(*body)).collect();
    supports.sort_unstable_by_key(key);
    supports.dedup();

    let ropes = world.pulleys().map(|pulley| pulley.desc()).flat_map(|desc| [desc.first, desc.second]);
    let held = ropes.chain(world.paths().map(|path| path.desc().second));
    let held: BTreeSet<_> =
        held.filter_map(|end| if let Some(BodyId::Handle(body)) = end.body { Some(body) } else { None }).collect();
    let falls = |body: &BodyRef| {
        let is_held = body.joints().next().is_some() || held.contains(&body.handle());
        body.mass().is_finite() && body.gravity_scale() != 0.0 && !is_held
    };
    // In water, a body needs nothing to land on.
    let has_gravity = world.settings().gravity != drystone::glam::Vec3::ZERO && world.waters().next().is_none();
    let falling: Vec<_> = bodies.iter().filter(|(_, body)| has_gravity && body.is_enabled() && falls(body)).collect();
    if supports.is_empty() && !falling.is_empty() {
        return vec!["nothing static or kinematic is solid, so there is nothing to land on".to_owned()];
    }
    let doubt = |(index, body): &(usize, BodyRef)| {
        let filters = solid(*body);
        let reason = match filters.iter().any(|filter| supports.iter().any(|support| support.meets(filter))) {
            true => return None,
            false if filters.is_empty() => "it has no solid collider, so it falls through everything",
            false => "its filter meets nothing static or kinematic, so it falls through all of that",
        };
        Some(format!("body {index}{}: {reason}", named(body.name())))
    };
    falling.into_iter().filter_map(doubt).collect()
}

fn describe_body(body: BodyRef) -> String {
    let kind = format!("{:?}", body.kind()).to_lowercase();
    let mut facts = vec![format!("{kind} at {}", numbers(body.position_f64().to_array()))];
    if body.kind() == BodyKind::Dynamic {
        facts.push(if body.mass().is_finite() {
            format!("{} kg", number(body.mass()))
        } else {
            "infinite mass".to_owned()
        });
        facts.push(format!("inertia {} kg·m²", numbers(body.principal_inertia().0.to_array())));
    }
    for (name, vector) in [
        ("centre of mass", body.local_center_of_mass()),
        ("velocity", body.velocity()),
        ("angular velocity", body.angular_velocity()),
    ] {
        facts.extend((vector.length() > 1e-6).then(|| format!("{name} {}", numbers(vector.to_array()))));
    }
    facts.extend((body.gravity_scale() != 1.0).then(|| format!("gravity × {}", number(body.gravity_scale()))));
    let flags = [(body.is_asleep(), "asleep"), (body.is_bullet(), "bullet"), (!body.is_enabled(), "disabled")];
    with_flags(facts, &flags)
}

fn describe_collider(collider: ColliderRef, body: BodyRef, settings: &Settings) -> String {
    let (desc, bounds) = (collider.shape().desc(), collider.effective_shape().bounds());
    let mut facts = vec![describe_shape(&desc)];
    if body.kind() == BodyKind::Dynamic && has_mesh(&desc) {
        let strategy = body.dynamic_mesh_strategy().unwrap_or(settings.dynamic_mesh_strategy);
        facts.push(
            if strategy == DynamicMeshStrategy::Decompose { "as several hulls" } else { "as its hull" }.to_owned(),
        );
    }
    if !bounds.is_empty() && bounds.size().is_finite() {
        facts.push(format!("{} m", bounds.size().to_array().map(number).join(" × ")));
    }
    let offset = collider.local_pose().position;
    facts.extend((offset.length() > 1e-6).then(|| format!("at {}", numbers(offset.to_array()))));
    facts.extend(
        (!collider.is_sensor()).then(|| {
            format!("friction {}, restitution {}", number(collider.friction()), number(collider.restitution()))
        }),
    );
    let (filter, default) = (collider.filter(), Filter::default());
    for (name, mask, usual) in [
        ("layers", filter.layers, default.layers),
        ("collides with", filter.collides_with, default.collides_with),
        ("ignores", filter.ignores, default.ignores),
    ] {
        let digits = || if mask <= 0xffff { format!("{mask:#b}") } else { format!("{mask:#x}") };
        facts.extend((mask != usual).then(|| format!("{name} {}", digits())));
    }
    facts.extend((filter.group != 0).then(|| format!("group {}", filter.group)));
    let name = collider.name().filter(|&name| Some(name) != body.name());
    let flags = [(collider.is_sensor(), "sensor"), (!collider.is_enabled(), "disabled")];
    format!("collider{}: {}", named(name), with_flags(facts, &flags))
}

fn has_mesh(desc: &ShapeDesc) -> bool {
    matches!(desc.form, ShapeForm::Trimesh { .. }) || desc.form.children().iter().any(has_mesh)
}

fn describe_shape(desc: &ShapeDesc) -> String {
    let detail = match &desc.form {
        ShapeForm::Convex { points, .. } => counted(points.len(), "point", "points"),
        ShapeForm::Trimesh { vertices, indices, double_sided, .. } => {
            let triangles = indices.as_ref().map_or(vertices.len() / 3, |indices| indices.len());
            format!("{}{}", counted(triangles, "triangle", "triangles"), if *double_sided { "" } else { ", one-sided" })
        }
        ShapeForm::Heightfield(field) => format!("{} × {} samples", field.sample_count[0], field.sample_count[1]),
        ShapeForm::StaticCompound { children, .. } | ShapeForm::MutableCompound { children, .. } => {
            counted(children.len(), "child", "children")
        }
        ShapeForm::Scaled { child, .. } => return format!("scaled {}", describe_shape(child)),
        ShapeForm::OffsetCenterOfMass { child, .. } => return describe_shape(child),
        _ => return desc.shape_type().to_string(),
    };
    format!("{} of {detail}", desc.shape_type())
}

fn describe_joint(joint: JointRef, simulation: &Simulation) -> String {
    let ends = joint.bodies().into_iter().zip(joint.anchors_f64()).map(|(body, anchor)| {
        let body = body.and_then(|body| simulation.index_of(body));
        format!(
            "{} at {}",
            body.map_or("the world".to_owned(), |index| format!("body {index}")),
            numbers(anchor.to_array())
        )
    });
    let flags = [(joint.collide_connected(), "its bodies collide"), (!joint.is_enabled(), "disabled")];
    with_flags(vec![ends.collect::<Vec<_>>().join(" to ")], &flags)
}

fn describe_limit(limit: &Limit) -> String {
    let softness = limit
        .stiffness
        .map(|stiffness| format!(", stiffness {}, damping {}", number(stiffness), number(limit.damping)));
    let (axes, range) = (axes(&limit.axes, limit.angular), [limit.minimum, limit.maximum].map(number).join(" to "));
    format!("limit {axes}: {range}{}", softness.unwrap_or_default())
}

fn describe_drive(drive: &Drive) -> String {
    let [position, stiffness, velocity, damping, most] =
        [drive.position_target, drive.stiffness, drive.velocity_target, drive.damping, drive.maximum_force].map(number);
    let (axes, mode) = (axes(&[drive.axis], drive.angular), format!("{:?}", drive.mode).to_lowercase());
    format!(
        "drive {axes}, by {mode}: to {position} with stiffness {stiffness}, at {velocity} with damping {damping}, at most {most}"
    )
}

fn describe_rotation_drive(drive: drystone::RotationDrive) -> String {
    let [stiffness, damping, most] = [drive.stiffness, drive.damping, drive.maximum_torque].map(number);
    let (target, spin) = (numbers(drive.rotation_target.to_array()), numbers(drive.angular_velocity_target.to_array()));
    let mode = format!("{:?}", drive.mode).to_lowercase();
    format!(
        "rotation drive, by {mode}: to {target} with stiffness {stiffness}, at {spin} with damping {damping}, at most {most}"
    )
}

fn axes(axes: &[u8], angular: bool) -> String {
    let letters: String = axes.iter().map(|&axis| char::from(b'X' + axis)).collect();
    format!("{} {letters}", if angular { "about" } else { "along" })
}

fn with_flags(mut facts: Vec<String>, flags: &[(bool, &str)]) -> String {
    facts.extend(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| (*name).to_owned()));
    facts.join(", ")
}

fn named(name: Option<&str>) -> String {
    name.map_or(String::new(), |name| format!(" \"{}\"", printable(name)))
}

/// Four significant digits, without an exponent.
fn number(value: impl Into<f64>) -> String {
    let value: f64 = value.into();
    let rounded = format!("{value:.3e}").parse().ok().filter(|_| value.abs() < 1e4);
    (rounded.unwrap_or(value.round()) + 0.0).to_string()
}

fn numbers<T: Into<f64>, const N: usize>(values: [T; N]) -> String {
    let values = values.map(Into::into);
    // A part below a millionth of the largest is rounding error, and is shown as 0.
    let is_noise = |value: f64| values.iter().any(|other| other.is_finite() && value.abs() < 1e-6 * other.abs());
    format!("({})", values.map(|value| number(if is_noise(value) { 0.0 } else { value })).join(", "))
}
