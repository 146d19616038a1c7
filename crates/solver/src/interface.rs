//! All that a caller can read and change of the solver's state between steps.
//!
//! Bodies are named by *slot*, and contacts and joints by id. Each method is documented where it is implemented.

use glam::{DVec3, Quat, Vec3};

use crate::{
    Bodies, BodyProperties, Contacts, DeferredUpdate, DetachedContacts, JointFrame, JointSpec, NewContact, Solver,
};

/// Defines methods that pass their arguments on to the method of the same name on a part of the solver.
macro_rules! forward {
    ($part:tt: $(fn $name:ident($($signature:tt)*) $(-> $result:ty)?;)*) => {
        $(forward!(@method $part $name ($($signature)*) $($result)?);)*
    };
    (@method ($($part:tt)*) $name:ident (&mut self $(, $argument:ident: $type:ty)*) $($result:ty)?) => {
        #[inline]
        pub fn $name(&mut self $(, $argument: $type)*) $(-> $result)? {
            self.$($part)*.$name($($argument),*)
        }
    };
    (@method ($($part:tt)*) $name:ident (&self $(, $argument:ident: $type:ty)*) $($result:ty)?) => {
        #[inline]
        pub fn $name(&self $(, $argument: $type)*) $(-> $result)? {
            self.$($part)*.$name($($argument),*)
        }
    };
}

/// Bodies.
impl Solver {
    #[inline]
    pub fn bodies(&self) -> &Bodies {
        &self.state.bodies
    }

    forward! { (state):
        fn add_body(&mut self, center: DVec3, rotation: Quat) -> u32;
        fn remove_body(&mut self, slot: u32);
        fn set_properties(&mut self, slot: u32, dynamic: bool, properties: &BodyProperties);
        fn set_body_awake(&mut self, slot: u32, awake: bool);
    }

    forward! { (state.bodies):
        fn reserve(&mut self, more: usize);
        fn set_pose(&mut self, slot: u32, center: DVec3, rotation: Quat);
        fn rewind(&mut self, slot: u32, center: DVec3, rotation: Quat);
        fn set_velocity(&mut self, slot: u32, linear: Vec3, angular: Vec3);
        fn apply_impulse(&mut self, slot: u32, linear: Vec3, angular: Vec3);
        fn apply_force(&mut self, slot: u32, force: Vec3, torque: Vec3);
        fn reset_sleep_timer(&mut self, slot: u32);
    }

    /// Replaces the contents of `slots` with the bodies that have lost a constraint with a heavy load since the last
    /// call. The caller must have their other constraints forget their forces, which would now fling them.
    pub fn take_unloaded(&mut self, slots: &mut Vec<u32>) {
        self.state.unloaded.list_into(slots);
        slots.iter().for_each(|&slot| _ = self.state.unloaded.set(slot, false));
    }
}

/// Contacts.
impl Solver {
    #[inline]
    pub fn contacts(&self) -> &Contacts {
        &self.state.contacts
    }

    forward! { (state):
        fn add_contact(&mut self, bodies: [u32; 2], owner: u32, new: &NewContact) -> u32;
        fn apply_deferred_update(&mut self, update: &DeferredUpdate);
        fn remove_contact(&mut self, id: u32);
        fn set_contact_awake(&mut self, id: u32, awake: bool);
        fn forget_forces(&mut self, id: u32);
        fn contact_arms(&self, id: u32) -> [Vec3; 2];
        fn contact_points(&self, id: u32) -> impl Iterator<Item = (Vec3, f32)>;
    }

    forward! { (state.contacts):
        fn set_next_contact(&mut self, id: u32, next: u32);
        fn detach_contacts(&mut self) -> DetachedContacts;
        fn reattach_contacts(&mut self, detached: DetachedContacts);
    }
}

/// Joints.
impl Solver {
    forward! { (state):
        fn add_joint(&mut self) -> u32;
        fn set_joint_frames(&mut self, id: u32, frames: [JointFrame; 2]);
        fn configure_joint(&mut self, id: u32, spec: &JointSpec, strengths: [f32; 2]);
        fn detach_joint(&mut self, id: u32);
        fn remove_joint(&mut self, id: u32);
        fn set_joint_awake(&mut self, id: u32, awake: bool);
        fn forget_joint_forces(&mut self, id: u32);
        fn set_hinge_turns(&mut self, id: u32, angle: f32);
        fn awake_joint_count(&self) -> usize;
        fn joint_angles(&self, id: u32) -> (Vec3, Option<usize>);
        fn joint_wrench(&self, id: u32) -> (Vec3, Vec3);
    }
}
