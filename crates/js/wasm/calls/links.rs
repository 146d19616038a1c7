//! Couplings, pulleys and paths.

use drystone::{CouplingDesc, CouplingHandle, PathHandle, PathMotor, PulleyHandle};

use crate::failure::Result;
use crate::json::{self, read_item};
use crate::output::List;

calls! {
    World {
        "World.addCoupling" => |world, desc: String| world.add_coupling(coupling(&desc)?)?;
        "World.couplings" => |world| List(world.couplings().map(|coupling| coupling.handle()));
        "Coupling.exists" => |world, it: CouplingHandle| world.coupling(it).is_ok();
        "Coupling.remove" => |world, it: CouplingHandle| world.remove_coupling(it)?;
        "Coupling.set" => |world, it: CouplingHandle, desc: String| world.set_coupling(it, coupling(&desc)?)?;
        "Coupling.joints" => |world, it: CouplingHandle| world.coupling(it)?.joints();
        "Coupling.forces" => |world, it: CouplingHandle| world.coupling(it)?.forces();

        "World.addPulley" => |world, desc: String| {
            let mut desc = read_item("pulleys", &desc)?.pulleys.remove(0);
            json::link_ends([&mut desc.first, &mut desc.second]);
            json::link_body_id(&mut desc.carrier);
            world.add_pulley(desc)?
        };
        "World.pulleys" => |world| List(world.pulleys().map(|pulley| pulley.handle()));
        "Pulley.exists" => |world, it: PulleyHandle| world.pulley(it).is_ok();
        "Pulley.remove" => |world, it: PulleyHandle| world.remove_pulley(it)?;
        "Pulley.points" => |world, it: PulleyHandle| List(world.pulley(it)?.points());
        "Pulley.length" => |world, it: PulleyHandle| world.pulley(it)?.length();
        "Pulley.tension" => |world, it: PulleyHandle| world.pulley(it)?.tension();
        "Pulley.setLength" => |world, it: PulleyHandle, length: f64| world.set_pulley_length(it, length)?;

        "World.addPath" => |world, desc: String| {
            let mut desc = read_item("paths", &desc)?.paths.remove(0);
            json::link_ends([&mut desc.first, &mut desc.second]);
            world.add_path(desc)?
        };
        "World.paths" => |world| List(world.paths().map(|path| path.handle()));
        "Path.exists" => |world, it: PathHandle| world.path(it).is_ok();
        "Path.remove" => |world, it: PathHandle| world.remove_path(it)?;
        "Path.length" => |world, it: PathHandle| world.path(it)?.length();
        "Path.distance" => |world, it: PathHandle| world.path(it)?.distance();
        "Path.speed" => |world, it: PathHandle| world.path(it)?.speed();
        "Path.poseAt" => |world, it: PathHandle, distance: f32| world.path(it)?.pose_at(distance);
        "Path.outline" => |world, it: PathHandle| List(world.path(it)?.outline().collect::<Vec<_>>());
        "Path.setMotor" => |world, it: PathHandle, motor: String| world.set_path_motor(it, path_motor(&motor)?)?;
    }
}

fn coupling(text: &str) -> Result<CouplingDesc> {
    let mut desc = read_item("couplings", text)?.couplings.remove(0);
    [&mut desc.first.joint, &mut desc.second.joint].into_iter().for_each(json::link_joint_id);
    Ok(desc)
}

fn path_motor(text: &str) -> Result<Option<PathMotor>> {
    let before = r#"{"bodies":[],"paths":[{"second":{},"points":[],"motor":"#;
    Ok(json::read_between([before, text, "}]}"], "paths[0].motor")?.paths[0].motor)
}
