//! Turns a joint's limits and drives into elements.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use glam::{DVec3, Quat, Vec3};

use super::element::Element;
use super::spec::{DriveSpec, JointSpec, LimitSpec, RotationDriveSpec};
use crate::tolerances::{ENDLESS, UNBOUNDED};

/// A number that a row limits or drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coordinate {
    /// The offset along an axis.
    Along,
    /// The length of the offset on the axes that the element's axis marks with 1.
    Distance,
    /// The turn about an axis, within half a turn of the element's reference.
    Twist,
    /// A hinge's turn, with whole turns counted.
    HingeAngle,
    /// The angle between the two frames' axes.
    Cone,
    /// The part of that angle that is about one axis.
    Tilt,
    /// The whole angle between the frames.
    Angle,
    /// The part of that angle that is about one axis, counted from the element's datum.
    Turn,
    /// A twist whose rate is the spin about the first frame's axis. It has no potential, so it is only for dampers.
    Spin,
}

impl Coordinate {
    const ALL: [Self; 9] = [
        Self::Along,
        Self::Distance,
        Self::Twist,
        Self::HingeAngle,
        Self::Cone,
        Self::Tilt,
        Self::Angle,
        Self::Turn,
        Self::Spin,
    ];
}

/// What an element does. The last four are locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ElementKind {
    Drive(Coordinate),
    Limit(Coordinate),
    /// Keeps an axis of the two frames together.
    Hinge,
    /// Keeps all their axes together.
    Weld,
    /// Keeps the second origin on an axis of the first frame.
    Line,
    /// Keeps the origins together.
    Point,
}

impl ElementKind {
    /// Whether its impulse pushes, and does not turn.
    #[inline(always)]
    pub fn is_linear(self) -> bool {
        match self {
            Self::Drive(coordinate) | Self::Limit(coordinate) => {
                matches!(coordinate, Coordinate::Along | Coordinate::Distance)
            }
            Self::Line | Self::Point => true,
            Self::Hinge | Self::Weld => false,
        }
    }

    /// Whether it is a single row, that is a limit or a drive, and not a lock.
    #[inline(always)]
    pub fn is_row(self) -> bool {
        matches!(self, Self::Drive(_) | Self::Limit(_))
    }

    /// Its number in a stored layout.
    #[inline(always)]
    pub const fn code(self) -> u8 {
        match self {
            Self::Drive(coordinate) => coordinate as u8,
            Self::Limit(coordinate) => 9 + coordinate as u8,
            Self::Hinge => 18,
            Self::Weld => 19,
            Self::Line => 20,
            Self::Point => 21,
        }
    }

    #[inline(always)]
    pub fn from_code(code: u8) -> Self {
        match code {
            0..9 => Self::Drive(Coordinate::ALL[usize::from(code)]),
            9..18 => Self::Limit(Coordinate::ALL[usize::from(code) - 9]),
            18 => Self::Hinge,
            19 => Self::Weld,
            20 => Self::Line,
            _ => Self::Point,
        }
    }
}

/// The locks at the start of a layout, which its later elements take into account.
///
/// An arm on a hinge is far harder to turn about the hinge than about its own centre. So each later element is given
/// the effective mass that it has while the locks hold, and the locks add the reaction that holding takes. This is
/// block elimination, and it solves a joint that stands alone exactly.
#[derive(Clone, Copy)]
pub(super) struct LeadingLocks {
    /// The first element, if it locks three rows and there are others.
    pub full: Option<ElementKind>,
    /// Whether the second element is then a lock too.
    pub second: bool,
}

impl LeadingLocks {
    #[inline(always)]
    pub fn of(codes: &[u8]) -> Self {
        match *codes {
            [first, second, ..] if matches!(ElementKind::from_code(first), ElementKind::Point | ElementKind::Weld) => {
                Self { full: Some(ElementKind::from_code(first)), second: !ElementKind::from_code(second).is_row() }
            }
            _ => Self { full: None, second: false },
        }
    }
}

fn axes_of(limit: &LimitSpec) -> impl Iterator<Item = usize> {
    (0..3).filter(|&axis| limit.axes[axis])
}

/// Whether a limit holds each of its axes at zero.
fn is_zero(limit: &LimitSpec) -> bool {
    if axes_of(limit).count() == 1 { limit.minimum == 0.0 && limit.maximum == 0.0 } else { limit.maximum <= 0.0 }
}

/// The axes that are locked at zero, by one limit or by several.
fn locked_axes(spec: &JointSpec, angular: bool) -> [bool; 3] {
    let locks =
        || spec.limits.iter().filter(|limit| limit.angular == angular && limit.stiffness.is_none() && is_zero(limit));
    std::array::from_fn(|axis| locks().any(|limit| limit.axes[axis]))
}

/// The one axis that is not set, if there is just one.
fn third_axis(axes: [bool; 3]) -> Option<usize> {
    (axes.iter().filter(|&&set| set).count() == 2).then(|| axes.iter().position(|&set| !set)).flatten()
}

/// The axis that a joint is a hinge about, if it is one.
pub(super) fn hinge_axis(spec: &JointSpec) -> Option<usize> {
    third_axis(locked_axes(spec, true))
}

/// The range that all the limits on just this axis leave.
pub(super) fn range_of(spec: &JointSpec, axis: usize, angular: bool, hard_only: bool) -> [f32; 2] {
    let on_axis = |limit: &&LimitSpec| limit.angular == angular && axes_of(limit).eq([axis]);
    let limits = spec.limits.iter().filter(on_axis).filter(|limit| !hard_only || limit.stiffness.is_none());
    limits.fold([-ENDLESS, ENDLESS], |[low, high], limit| [low.at_least(limit.minimum), high.at_most(limit.maximum)])
}

/// The middle of the turn that a twist is counted in, so that it does not wrap inside its range.
fn twist_reference([low, high]: [f32; 2], unlimited: f32) -> f32 {
    match (low > -ENDLESS, high < ENDLESS) {
        (true, true) => 0.5 * (low + high),
        (true, false) => 0.0_f32.at_least(low - 0.5 * PI).at_most(low + PI),
        (false, true) => 0.0_f32.at_most(high + 0.5 * PI).at_least(high - PI),
        (false, false) => unlimited,
    }
}

fn finite(value: f32) -> f32 {
    value.clamp(-ENDLESS, ENDLESS)
}

/// Gains so large are rigid, and only their ratio matters.
fn finite_gains(stiffness: f32, damping: f32) -> [f32; 2] {
    let gains = [stiffness.at_most(f32::MAX), damping.at_most(f32::MAX)];
    gains.map(|gain| gain * (ENDLESS / gains[0].at_least(gains[1])).at_most(1.0))
}

/// The range that the hard limits on the distance between the origins leave.
fn distance_range(spec: &JointSpec) -> [f32; 2] {
    let limits =
        spec.limits.iter().filter(|limit| !limit.angular && limit.axes == [true; 3] && limit.stiffness.is_none());
    limits.fold([-ENDLESS, ENDLESS], |[low, high], limit| [low.at_least(limit.minimum), high.at_most(limit.maximum)])
}

fn drive_element(spec: &JointSpec, drive: &DriveSpec) -> (ElementKind, Element) {
    let axis = usize::from(drive.axis);
    let any_range = range_of(spec, axis, drive.angular, false);
    let coordinate = match drive.angular {
        false => Coordinate::Along,
        // An unlimited hinge takes the short way to its target, as other joints do.
        true if hinge_axis(spec) == Some(axis) && any_range != [-ENDLESS, ENDLESS] => Coordinate::HingeAngle,
        true if drive.stiffness > 0.0 && hinge_axis(spec) != Some(axis) => Coordinate::Twist,
        true => Coordinate::Spin,
    };
    let [stiffness, damping] = finite_gains(drive.stiffness, drive.damping);
    let element = Element {
        axis: Vec3::AXES[axis],
        range: range_of(spec, axis, drive.angular, true),
        stiffness,
        damping,
        mode: f32::from(u8::from(drive.acceleration)),
        position_target: finite(drive.position_target),
        velocity_target: finite(drive.velocity_target),
        maximum_force: drive.maximum_force.at_most(UNBOUNDED),
        reference: twist_reference(any_range, finite(drive.position_target)),
        ..Element::zeroed()
    };
    if drive.distance {
        let [low, high] = distance_range(spec);
        return (
            ElementKind::Drive(Coordinate::Distance),
            Element { axis: Vec3::ONE, range: [low.at_least(0.0), high], ..element },
        );
    }
    if coordinate == Coordinate::Twist
        && let Some(target) = target_rotation(spec)
    {
        let range = [-ENDLESS, ENDLESS];
        return (
            ElementKind::Drive(Coordinate::Turn),
            Element { range, position_target: 0.0, datum: target.xyz(), reference: target.w, ..element },
        );
    }
    (ElementKind::Drive(coordinate), element)
}

/// One of the three rows of a drive to a whole rotation. Its cap is set [before each step](super::torque_cap).
fn rotation_element(drive: &RotationDriveSpec, axis: usize) -> Element {
    let [stiffness, damping] = finite_gains(drive.stiffness, drive.damping);
    Element {
        axis: Vec3::AXES[axis],
        range: [-ENDLESS, ENDLESS],
        stiffness,
        damping,
        mode: f32::from(u8::from(drive.acceleration)),
        velocity_target: finite(drive.angular_velocity_target[axis]),
        maximum_force: drive.maximum_torque.at_most(UNBOUNDED),
        reference: drive.target.w,
        datum: drive.target.xyz(),
        ..Element::zeroed()
    }
}

/// The rotation that a joint is driven to, if it has exactly one spring on each of the three axes. A twist has no
/// gradient at half a turn of swing. So such springs pull on the rotation that remains to this target, which always has
/// one.
fn target_rotation(spec: &JointSpec) -> Option<Quat> {
    let mut halves = [(0.0, 1.0); 3];
    for axis in 0..3 {
        let on_axis = |drive: &&DriveSpec| drive.angular && usize::from(drive.axis) == axis && drive.stiffness > 0.0;
        let mut springs = spec.drives.iter().filter(on_axis);
        let (Some(spring), None) = (springs.next(), springs.next()) else { return None };
        let [low, high] = range_of(spec, axis, true, true);
        halves[axis] = libm::sincos(0.5 * f64::from(spring.position_target.at_least(low).at_most(high)));
    }
    // The tangent of half of each twist is that component over `w`. No f32 is an odd multiple of π, so `w` is not 0.
    let gibbs = DVec3::from_array(halves.map(|(sine, cosine)| sine / cosine));
    Some(Quat::from_vec4((gibbs.extend(1.0) / (1.0 + gibbs.length_squared()).sqrt()).as_vec4()))
}

fn limit_elements(spec: &JointSpec, limit: &LimitSpec, emit: &mut impl FnMut(ElementKind, Element)) {
    let range = [finite(limit.minimum), finite(limit.maximum)];
    let [stiffness, damping] = finite_gains(limit.stiffness.unwrap_or(0.0), limit.damping);
    let base = Element {
        range,
        stiffness,
        damping,
        mode: f32::from(u8::from(limit.stiffness.is_some())),
        reference: twist_reference(range, 0.0),
        ..Element::zeroed()
    };
    let count = axes_of(limit).count();
    let third = third_axis(limit.axes).map_or(Vec3::ZERO, |axis| Vec3::AXES[axis]);
    if count == 1 || is_zero(limit) {
        // A distance of zero has no direction, so it is one row for each axis.
        for axis in axes_of(limit) {
            let coordinate = match (limit.angular, count) {
                (false, _) => Coordinate::Along,
                (true, 1) if hinge_axis(spec) == Some(axis) => Coordinate::HingeAngle,
                (true, 1) => Coordinate::Twist,
                (true, 2) => Coordinate::Tilt,
                (true, _) => Coordinate::Turn,
            };
            let range = if count == 1 { range } else { [0.0; 2] };
            let reference = if coordinate == Coordinate::Turn { 1.0 } else { base.reference };
            emit(
                ElementKind::Limit(coordinate),
                Element { axis: Vec3::AXES[axis], range, datum: third, reference, ..base },
            );
        }
        return;
    }
    let (coordinate, axis) = match (limit.angular, count) {
        (false, _) => (Coordinate::Distance, Vec3::ONE - third),
        (true, 2) => (Coordinate::Cone, third),
        (true, _) => (Coordinate::Angle, Vec3::X),
    };
    let range = [if range[0] > 0.0 { range[0] } else { -ENDLESS }, range[1]];
    emit(ElementKind::Limit(coordinate), Element { axis, range, ..base });
}

/// Gives the elements in the order in which they are solved: a lock of three rows first, and then any other lock.
pub(super) fn compile(spec: &JointSpec, mut emit: impl FnMut(ElementKind, Element)) {
    let locks = [locked_axes(spec, false), locked_axes(spec, true)];
    for (_, kind) in
        locks.into_iter().zip([ElementKind::Point, ElementKind::Weld]).filter(|(locked, _)| *locked == [true; 3])
    {
        emit(kind, Element::zeroed());
    }
    for (locked, kind) in locks.into_iter().zip([ElementKind::Line, ElementKind::Hinge]) {
        if let Some(axis) = third_axis(locked) {
            emit(kind, Element { axis: Vec3::AXES[axis], ..Element::zeroed() });
        }
    }
    if let Some(drive) = &spec.rotation_drive {
        (0..3).for_each(|axis| emit(ElementKind::Drive(Coordinate::Turn), rotation_element(drive, axis)));
    }
    for drive in spec.drives.iter().filter(|drive| drive.stiffness > 0.0 || drive.damping > 0.0) {
        let (kind, element) = drive_element(spec, drive);
        emit(kind, element);
    }
    for soft in [true, false] {
        for limit in spec.limits.iter().filter(|limit| limit.stiffness.is_some() == soft) {
            let in_a_block =
                !soft && is_zero(limit) && locks[usize::from(limit.angular)].iter().filter(|&&set| set).count() > 1;
            if !in_a_block {
                limit_elements(spec, limit, &mut emit);
            }
        }
    }
}
