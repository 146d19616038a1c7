//! Sixteen contacts of one colour, laid out for the passes of one step.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideQuat, WideSym3, WideVec3, prefetch_ahead};
use drystone_tasks::Block;

use super::friction::Sliding;
use crate::batch::{BodyRows, Ends, Motion, StepContext, displacements};

/// Which contacts fill a block.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct ContactLanes {
    pub ends: Ends,
    /// 0 in empty lanes.
    pub ids: [u32; BLOCK],
    /// The lanes up to the last contact. Only a serial stage has empty lanes among those.
    pub count: u8,
    /// 1, 2 or 4: enough for every lane.
    pub points: u8,
    /// The union of the lanes' flags.
    pub flags: u8,
    /// Whether the first body of every lane is a support: static or kinematic.
    pub support: bool,
    /// Whether all those supports are static.
    pub grounded: bool,
}

impl Block for ContactLanes {
    fn ends(&self) -> &Ends {
        &self.ends
    }
}

impl ContactLanes {
    #[inline(always)]
    pub(super) fn motions<I: Isa>(&self, isa: I, rows: BodyRows, at: usize, locks: bool) -> [Motion<I>; 2] {
        let first = if self.grounded { Motion::still(isa) } else { rows.motion(isa, (&self.ends, 0), at, locks) };
        [first, rows.motion(isa, (&self.ends, 1), at, locks)]
    }

    /// Starts fetching the rows of both sides' dynamic bodies.
    #[inline(always)]
    pub(super) fn prefetch<I: Isa>(&self, rows: BodyRows, at: usize) {
        for side in usize::from(self.support)..2 {
            rows.prefetch::<I>(&self.ends[side], at);
        }
    }

    /// Both bodies' poses or displacements. The world is at the origin and not turned, so its row need not be read.
    #[inline(always)]
    pub(super) fn pose_rows<I: Isa>(&self, isa: I, rows: BodyRows, at: usize) -> [[Wide<I>; 8]; 2] {
        let (zero, one) = (isa.splat(0.0), isa.splat(1.0));
        let first = if self.grounded {
            [zero, zero, zero, zero, zero, zero, zero, one]
        } else {
            rows.gather(isa, (&self.ends, 0), at)
        };
        [first, rows.gather(isa, (&self.ends, 1), at)]
    }
}

/// One point of each of sixteen contacts.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct PointLanes {
    /// 0 where the lane has no such point.
    pub effective_mass: Lanes,
    /// The present gap, in metres. It is negative in an overlap.
    pub separation: Lanes,
    pub impulse: Lanes,
    /// A running mean of the impulse. See [`normal`](super::normal).
    pub resting: Lanes,
    /// The separation at the start of the step.
    pub start: Lanes,
    /// Its place in the tangent plane, in metres from the patch's centre.
    pub u: Lanes,
    pub v: Lanes,
    /// The inverse of the effective mass.
    pub response: Lanes,
    /// From the patch's centre, in metres.
    pub distance: Lanes,
}

/// What only contacts with restitution, rolling resistance or a surface velocity need.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct RareLanes {
    pub restitution: Lanes,
    /// Where a lane has restitution: the speed under which a point with no load does not bounce.
    pub bounce_speed: Lanes,
    /// For each point in a round of restitution, the normal speed to leave with, and its impulse in that round.
    pub parting_speeds: [Lanes; 4],
    pub impacts: [Lanes; 4],
    pub surface_velocity: [Lanes; 2],
    pub rolling_arm: Lanes,
    pub rolling_impulse: [Lanes; 3],
}

/// Holds [`RareLanes`] if the block's batch needs them.
#[derive(Zeroable)]
pub(super) struct Rare(Option<Box<RareLanes>>);

impl Deref for Rare {
    type Target = RareLanes;

    #[inline(always)]
    fn deref(&self) -> &RareLanes {
        self.0.as_deref().expect("a batch with rare features has room for them")
    }
}

impl DerefMut for Rare {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut RareLanes {
        self.0.as_deref_mut().expect("a batch with rare features has room for them")
    }
}

/// What only contacts with several points need.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct PatchLanes {
    /// `K` for the normal row and the two tilt rows, in the order of a `WideSym3`.
    pub response: [Lanes; 6],
    /// The sum of the points' `(1, u, v)`, which is the Jacobian of the row that pushes them all equally. It is 0 for a
    /// single point.
    pub center: [Lanes; 3],
    /// `K` times that.
    pub center_response: [Lanes; 3],
    /// How each tangent's speed responds to the two tilts and the twist.
    pub slide_by_turn: [[Lanes; 3]; 2],
    /// How the twist speed responds to the normal and tilt impulses.
    pub twist_by_normal: [Lanes; 3],
    pub twist_mass: Lanes,
    pub twist_impulse: Lanes,
}

impl PatchLanes {
    /// The number of a lane's points that can move, or 0 if that is only one.
    #[inline(always)]
    pub fn point_count(&self) -> &Lanes {
        &self.center[0]
    }
}

/// The points of a block. Blocks whose contacts all have one point take half the memory, and have kernels of their own.
pub(crate) trait PointSet: Zeroable + Send {
    const MOST: usize;
    const MULTI_POINT: bool = Self::MOST > 1;
    fn points(&self) -> &[PointLanes];
    fn points_mut(&mut self) -> &mut [PointLanes];
    /// Only if [`Self::MULTI_POINT`].
    fn spread(&self) -> &PatchLanes;
    fn spread_mut(&mut self) -> &mut PatchLanes;

    /// The number of points to work on, which is enough for every lane.
    #[inline(always)]
    fn count(lanes: &ContactLanes) -> usize {
        if Self::MULTI_POINT { 2 + 2 * usize::from(lanes.points > 2) } else { 1 }
    }
}

/// Runs the body for the index of each point that a block uses, in a loop that the compiler unrolls.
macro_rules! each_point {
    ($lanes:expr, |$index:ident| $body:block) => {
        for $index in 0..P::MOST {
            if $index < P::count($lanes) $body
        }
    };
}
pub(super) use each_point;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct Points<const POINTS: usize, const SPREADS: usize>([PointLanes; POINTS], [PatchLanes; SPREADS]);

pub(crate) type SinglePoint = Points<1, 0>;
pub(crate) type MultiPoint = Points<4, 1>;

impl MultiPoint {
    #[inline(always)]
    pub(super) fn parts_mut(&mut self) -> (&mut [PointLanes; 4], &mut PatchLanes) {
        (&mut self.0, &mut self.1[0])
    }
}

impl<const POINTS: usize, const SPREADS: usize> PointSet for Points<POINTS, SPREADS> {
    const MOST: usize = POINTS;

    #[inline(always)]
    fn points(&self) -> &[PointLanes] {
        &self.0
    }

    #[inline(always)]
    fn points_mut(&mut self) -> &mut [PointLanes] {
        &mut self.0
    }

    #[inline(always)]
    fn spread(&self) -> &PatchLanes {
        &self.1[0]
    }

    #[inline(always)]
    fn spread_mut(&mut self) -> &mut PatchLanes {
        &mut self.1[0]
    }
}

/// The numbers of a block. Each field is a cache line of its own, so one that a block does not use costs no time.
#[derive(Zeroable)]
#[repr(C)]
pub(crate) struct ContactBlock<P> {
    /// The lanes whose touch began or ended in this step. This and the next six fields have a bit for each lane.
    pub(crate) touch_changed: u32,
    /// The lanes under a load that asks for more substeps.
    pub(crate) loaded: u32,
    /// The lanes with an overlap to take out.
    pub(crate) penetrating: u32,
    /// The lanes that bounce in this round of restitution.
    pub(crate) bouncing: u32,
    /// The lanes that hold a body up on a support during this round.
    pub(super) supporting: u32,
    /// The lanes whose arms follow their bodies through the substeps: the first side's, and from bit 16 the second's.
    pub(super) following: u32,
    /// The lanes whose second body is a top. Once the step is stored, those in which it stands on one point.
    pub(crate) tops: u32,
    /// Whether a body's inertia differs from axis to axis. If none does, only the first of each six is used.
    pub(super) anisotropic: bool,
    pub(super) rare: Rare,
    pub(super) normal: [Lanes; 3],
    /// The lever arms, from each body's centre of mass to the patch's centre.
    pub(super) anchors: [[Lanes; 3]; 2],
    pub(super) tangents: [[Lanes; 3]; 2],
    /// Each surface's radius of curvature, or 0 if it is not round.
    pub(super) radii: [Lanes; 2],
    pub(super) friction: Lanes,
    /// The widest gap that counts as closed.
    pub(super) skin: Lanes,
    /// How each tangent's speed responds to the normal impulse.
    pub(super) slide_by_normal: [Lanes; 2],
    /// The 2 × 2 effective mass of the sliding rows, as its entries 11, 12 and 22. It is used while they stick.
    pub(super) slide_mass: [Lanes; 3],
    /// The smaller of the two rows' own effective masses, which is used for both while they slip.
    pub(super) slip_mass: Lanes,
    pub(super) slide_impulse: [Lanes; 2],
    /// The normal impulse of all the substeps so far.
    pub(super) total: Lanes,
    pub(super) patch: P,
    pub(super) inverse_inertias: [[Lanes; 6]; 2],

    /// The normal speed before the step.
    pub(crate) approach: Lanes,
    /// One cache line for two values that are never needed together: [`Self::lighter_inverse_mass`] and
    /// [`Self::squared_substeps`].
    shared_line: Lanes,
    /// The mean normal force of the step before.
    pub(super) earlier_force: Lanes,
    /// Of the thinner dynamic body.
    pub(super) thickness: Lanes,
    /// The gap at which a touch ends. Its sign is a flag: it is negative if the surfaces did not touch before the step.
    pub(super) signed_release: Lanes,
    /// Where arms follow, the anchors at the start of the step.
    pub(super) first_anchors: [[Lanes; 3]; 2],
}

impl<P> ContactBlock<P> {
    /// Makes room for restitution, rolling resistance and surface velocity. Those that have room always come first.
    pub(crate) fn allow_rare_features(blocks: &mut [Self]) {
        for block in blocks.iter_mut().rev().take_while(|block| block.rare.0.is_none()) {
            block.rare.0 = Some(bytemuck::zeroed_box());
        }
    }

    /// The inverse mass of the lighter body. It is there until the block is stored.
    #[inline(always)]
    pub(super) fn lighter_inverse_mass(&self) -> &Lanes {
        &self.shared_line
    }

    #[inline(always)]
    pub(super) fn set_lighter_inverse_mass<I: Isa>(&mut self, at: usize, value: Wide<I>) {
        value.store(&mut self.shared_line, at);
    }

    /// The square of the substeps that a load needs. It is there once the block is stored, for the `loaded` lanes.
    #[inline(always)]
    pub(crate) fn squared_substeps(&self) -> &Lanes {
        &self.shared_line
    }

    #[inline(always)]
    pub(super) fn set_squared_substeps<I: Isa>(&mut self, at: usize, value: Wide<I>) {
        value.store(&mut self.shared_line, at);
    }
}

/// A part of a block that is fetched at once. A processor drops hints when it has too many under way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fetch {
    Frame,
    Gaps,
    Rows,
    Inertias,
    Friction,
}

impl<P: PointSet> ContactBlock<P> {
    /// Fetches a part of a later block, which most likely is of this one's kind.
    #[inline(always)]
    pub(super) fn prefetch_later(&self, lanes: &ContactLanes, blocks_on: usize, part: Fetch, relaxing: bool) {
        macro_rules! fetch {
            ($when:expr => $($field:expr),*) => {
                if $when { $(prefetch_ahead(&$field, blocks_on * size_of::<Self>());)* }
            };
        }
        let patch = &self.patch;
        fetch!(part == Fetch::Frame => self.anisotropic, self.normal, self.anchors);
        fetch!(part == Fetch::Gaps => self.skin);
        fetch!(part == Fetch::Frame && (relaxing || P::MULTI_POINT) => self.tangents);
        each_point!(lanes, |i| {
            let point = &patch.points()[i];
            fetch!(part == Fetch::Gaps => point.separation);
            fetch!(part == Fetch::Gaps => *if relaxing { &point.start } else { &point.resting });
            fetch!(part == Fetch::Gaps && P::MULTI_POINT => point.u, point.v);
            fetch!(part == Fetch::Rows => point.effective_mass, point.impulse);
            let last = if relaxing { &point.distance } else { &point.response };
            fetch!(part == Fetch::Inertias && P::MULTI_POINT => *last);
        });
        fetch!(part == Fetch::Rows && P::MULTI_POINT => patch.spread().response, patch.spread().center);
        fetch!(part == Fetch::Inertias && P::MULTI_POINT => patch.spread().center_response);
        for inverse in &self.inverse_inertias[usize::from(lanes.support)..] {
            fetch!(part == Fetch::Inertias && self.anisotropic => *inverse);
            fetch!(part == Fetch::Inertias && !self.anisotropic => inverse[0]);
        }
        fetch!(part == Fetch::Inertias && relaxing => self.radii, self.friction, self.slide_by_normal, self.total);
        fetch!(part == Fetch::Friction => self.slide_mass, self.slip_mass, self.slide_impulse);
        if part == Fetch::Friction && P::MULTI_POINT {
            let spread = patch.spread();
            fetch!(true => spread.slide_by_turn, spread.twist_by_normal, spread.twist_mass, spread.twist_impulse);
        }
    }

    #[inline(always)]
    pub(super) fn inverse_inertia<I: Isa>(&self, isa: I, side: usize, at: usize) -> WideSym3<I> {
        let (even, zero) = (isa.load(&self.inverse_inertias[side][0], at), isa.splat(0.0));
        if self.anisotropic {
            WideSym3::load(isa, &self.inverse_inertias[side], at)
        } else {
            WideSym3::new([even, even, even, zero, zero, zero])
        }
    }

    /// The spin that an angular impulse gives one side's bodies.
    #[inline(always)]
    pub(super) fn spin<I: Isa>(&self, side: usize, at: usize, turn: WideVec3<I>) -> WideVec3<I> {
        let (isa, inverse) = (turn.x.isa(), &self.inverse_inertias[side]);
        if self.anisotropic { WideSym3::load(isa, inverse, at) * turn } else { turn * isa.load(&inverse[0], at) }
    }

    #[inline(always)]
    pub(super) fn tangents<I: Isa>(&self, isa: I, at: usize) -> [WideVec3<I>; 2] {
        [WideVec3::load(isa, &self.tangents[0], at), WideVec3::load(isa, &self.tangents[1], at)]
    }

    /// The second body's velocity less the first's, at the patch's centre.
    #[inline(always)]
    pub(super) fn slip<I: Isa>(&self, isa: I, at: usize, [a, b]: &[Motion<I>; 2]) -> WideVec3<I> {
        b.at(WideVec3::load(isa, &self.anchors[1], at)) - a.at(WideVec3::load(isa, &self.anchors[0], at))
    }

    /// The normal speed and, for a block with several points, the tilt rates.
    #[inline(always)]
    pub(super) fn normal_rates<I: Isa>(&self, isa: I, at: usize, motions: &[Motion<I>; 2]) -> WideVec3<I> {
        let speed = self.slip(isa, at, motions).dot(WideVec3::load(isa, &self.normal, at));
        if !P::MULTI_POINT {
            return WideVec3::new(speed, isa.splat(0.0), isa.splat(0.0));
        }
        let (spin, [t1, t2]) = (motions[1].angular - motions[0].angular, self.tangents(isa, at));
        WideVec3::new(speed, spin.dot(t1), spin.dot(t2))
    }

    /// The same, and the speeds that friction acts on.
    #[inline(always)]
    pub(super) fn rates<I: Isa>(&self, isa: I, at: usize, motions: &[Motion<I>; 2]) -> (WideVec3<I>, Sliding<I>) {
        let (slip, spin, zero) = (self.slip(isa, at, motions), motions[1].angular - motions[0].angular, isa.splat(0.0));
        let (normal, [t1, t2]) = (WideVec3::load(isa, &self.normal, at), self.tangents(isa, at));
        let [u, v, twist] = if P::MULTI_POINT { [spin.dot(t1), spin.dot(t2), spin.dot(normal)] } else { [zero; 3] };
        (WideVec3::new(slip.dot(normal), u, v), Sliding { along: [slip.dot(t1), slip.dot(t2)], twist })
    }

    /// The impulse at the centre and the torque that the points' summed `(1, u, v)` impulses make.
    #[inline(always)]
    pub(super) fn normal_wrench<I: Isa>(&self, isa: I, at: usize, sum: WideVec3<I>) -> [WideVec3<I>; 2] {
        let impulse = WideVec3::load(isa, &self.normal, at) * sum.x;
        if !P::MULTI_POINT {
            return [impulse, WideVec3::zero(isa)];
        }
        let [t1, t2] = self.tangents(isa, at);
        [impulse, t1 * sum.y + t2 * sum.z]
    }

    /// All that the contacts give the second body in a substep, as an impulse at the centre and a torque.
    #[inline(always)]
    pub(super) fn wrench<I: Isa>(&self, isa: I, lanes: &ContactLanes, at: usize) -> [WideVec3<I>; 2] {
        let mut pressed = WideVec3::zero(isa);
        each_point!(lanes, |i| {
            let (point, impulse) = (&self.patch.points()[i], isa.load(&self.patch.points()[i].impulse, at));
            pressed.x += impulse;
            if P::MULTI_POINT {
                pressed.y += impulse * isa.load(&point.u, at);
                pressed.z += impulse * isa.load(&point.v, at);
            }
        });
        let ([mut impulse, mut torque], tangents) = (self.normal_wrench(isa, at, pressed), self.tangents(isa, at));
        for t in 0..2 {
            impulse += tangents[t] * isa.load(&self.slide_impulse[t], at);
        }
        if P::MULTI_POINT {
            torque += WideVec3::load(isa, &self.normal, at) * isa.load(&self.patch.spread().twist_impulse, at);
        }
        if lanes.flags & super::EXTRAS != 0 {
            torque += WideVec3::load(isa, &self.rare.rolling_impulse, at);
        }
        [impulse, torque]
    }

    /// Brings the separations up to the bodies' present displacements, and returns those.
    #[inline(always)]
    pub(super) fn measure_gaps<I: Isa>(
        &mut self,
        isa: I,
        step: &StepContext,
        lanes: &ContactLanes,
        at: usize,
    ) -> (WideVec3<I>, [WideQuat<I>; 2]) {
        let (shift, turns) = displacements(lanes.pose_rows(isa, step.displacements, at));
        let separation_change = self.separation_change(at, shift, turns);
        each_point!(lanes, |i| {
            let point = &mut self.patch.points_mut()[i];
            (isa.load(&point.start, at) + point.value_of(at, P::MULTI_POINT, separation_change))
                .store(&mut point.separation, at);
        });
        (shift, turns)
    }

    /// Adds the substep's normal impulse to the step's.
    #[inline(always)]
    pub(super) fn accumulate<I: Isa>(&mut self, isa: I, lanes: &ContactLanes, at: usize) {
        (isa.load(&self.total, at) + super::friction::pressure(isa, self, lanes, at)).store(&mut self.total, at);
    }

    /// Gives an impulse at the centre and a torque to the second body, and their opposites to the first.
    #[inline(always)]
    pub(super) fn apply<I: Isa>(
        &self,
        rows: BodyRows,
        lanes: &ContactLanes,
        at: usize,
        inverse_masses: &[WideVec3<I>; 2],
        [impulse, torque]: [WideVec3<I>; 2],
    ) {
        let isa = impulse.x.isa();
        let turn = WideVec3::load(isa, &self.anchors[1], at).cross(impulse) + torque;
        rows.change((&lanes.ends, 1), at, true, [impulse.scaled_by(inverse_masses[1]), self.spin(1, at, turn)]);
        if !lanes.support {
            let turn = WideVec3::load(isa, &self.anchors[0], at).cross(impulse) + torque;
            rows.change((&lanes.ends, 0), at, false, [impulse.scaled_by(inverse_masses[0]), self.spin(0, at, turn)]);
        }
    }

    /// The point of a body that keeps its distance from the contact plane as the body turns: a round surface's centre
    /// of curvature, or else the anchor.
    #[inline(always)]
    pub(super) fn pivot<I: Isa>(&self, isa: I, side: usize, at: usize) -> WideVec3<I> {
        let anchor = WideVec3::load(isa, &self.anchors[side], at);
        let radial = WideVec3::load(isa, &self.normal, at) * isa.load(&self.radii[side], at);
        if side == 0 { anchor - radial } else { anchor + radial }
    }

    /// How the gap has changed now that the bodies have shifted apart and turned: at the centre, and then for each unit
    /// of `u` and of `v`. It turns the normal backward by each body's rotation, and not each point forward. That is
    /// exact, and takes two rotations for all the points.
    #[inline(always)]
    pub(super) fn separation_change<I: Isa>(
        &self,
        at: usize,
        shift: WideVec3<I>,
        turns: [WideQuat<I>; 2],
    ) -> WideVec3<I> {
        let isa = shift.x.isa();
        let normal = WideVec3::load(isa, &self.normal, at);
        let (swing_a, swing_b) = (turns[0].inverse_displacement(normal), turns[1].inverse_displacement(normal));
        let (pivot_a, pivot_b) = (self.pivot(isa, 0, at), self.pivot(isa, 1, at));
        let at_center = normal.dot(shift) + (swing_b.dot(pivot_b) - swing_a.dot(pivot_a));
        if !P::MULTI_POINT {
            return WideVec3::new(at_center, isa.splat(0.0), isa.splat(0.0));
        }
        let (swing, [t1, t2]) = (swing_b - swing_a, self.tangents(isa, at));
        WideVec3::new(at_center, swing.dot(t2), -swing.dot(t1))
    }
}

impl PointLanes {
    /// `(1, u, v) · field`: this point's value of a gap or a speed that is given at the centre and for each unit of `u`
    /// and `v`.
    #[inline(always)]
    pub fn value_of<I: Isa>(&self, at: usize, multi_point: bool, field: WideVec3<I>) -> Wide<I> {
        let isa = field.x.isa();
        if multi_point {
            field.x + (isa.load(&self.u, at) * field.y + isa.load(&self.v, at) * field.z)
        } else {
            field.x
        }
    }
}
