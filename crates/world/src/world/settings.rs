use glam::Vec3;

use crate::collider::{Fit, Fitter};
use crate::sim::{StepSettings, Surface};
use crate::{Error, Settings, World};

impl Settings {
    pub(crate) fn for_step(&self) -> StepSettings {
        StepSettings {
            gravity: self.gravity,
            time_step: self.time_step,
            substeps: self.substeps,
            sleeping: self.sleeping,
            max_linear_speed: self.maximum_speed,
            max_angular_speed: self.maximum_angular_speed,
            minimum_hit_speed: self.minimum_hit_speed,
            simd: self.simd,
            surface: self.surface(),
        }
    }

    fn surface(&self) -> Surface {
        Surface {
            friction: Some(self.friction),
            restitution: Some(self.restitution),
            rolling_resistance: Some(self.rolling_resistance),
            friction_rule: Some(self.friction_combine),
            restitution_rule: Some(self.restitution_combine),
        }
    }
}

impl World {
    /// An empty world.
    pub fn with_settings(settings: Settings) -> Result<Self, Error> {
        let mut world = Self::new();
        world.set_settings(settings).map(|()| world)
    }

    /// Its settings. To change one: `world.set_settings(world.settings().substeps(8))`.
    pub fn settings(&self) -> Settings {
        self.state.settings
    }

    /// Changes its gravity, in m/s², and wakes the sleepers.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_settings(self.settings().gravity(gravity))
    }

    /// Changes its settings, from the next step and for existing bodies too. Sleepers wake if what holds them changes.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        let old = self.settings();
        if settings.dynamic_mesh_strategy != old.dynamic_mesh_strategy {
            self.refit_all(&settings)?;
        }
        let state = &mut self.state;
        state.settings = settings;
        if settings.density != old.density {
            let dynamic =
                state.bodies.iter().filter(|(_, record)| record.is_dynamic() && record.setup.density.is_none());
            for body in dynamic.map(|(body, _)| body).collect::<Vec<_>>() {
                state.settings = old;
                state.update_mass_after(body, |state| state.settings = settings);
            }
        }
        let is_resurfaced = settings.surface() != old.surface();
        if is_resurfaced {
            state.sim.refresh_surfaces();
        }
        if is_resurfaced || settings.gravity != old.gravity || (old.sleeping && !settings.sleeping) {
            state.sim.wake_all();
        }
        Ok(())
    }

    /// Applies a new mesh strategy to all the bodies that follow the world's or, if one cannot take it, to none.
    fn refit_all(&mut self, settings: &Settings) -> Result<(), Error> {
        let (mut fitter, mut refitted) = (Fitter::default(), Vec::new());
        for (body, record) in self.state.bodies.iter() {
            let fit = Fit::new(&record.setup, record.scale, settings);
            if fit != self.state.fit_of(body) {
                let shapes = self.state.refit(body, fit, &mut fitter);
                refitted.push((body, shapes.map_err(|error| error.within(format_args!("bodies[{body}]")))?));
            }
        }
        for (body, shapes) in refitted {
            let record = &self.state.bodies[body];
            let old = record.colliders.iter().map(|&collider| &self.state.colliders[collider].fitted);
            if !old.eq(&shapes) {
                self.state.configure_body(body, record.setup.clone(), record.scale, shapes);
                self.warn_of_shapes(body);
            }
        }
        Ok(())
    }
}
