// Bodies and joints in Jolt.

import { FRICTION, type Body, type Joint, type Scene } from '../../scene.js';
import type { Shape, Vector } from '../../world-file.js';
import { Jolt, Temporaries, type Types } from './module.js';
import { buildShape } from './shapes.js';

/** Each has its own tree in the broad phase, so that Jolt never rebuilds the tree of static bodies. */
export const LAYERS = { static: 0, moving: 1, nonColliding: 2 };

/** In kg/m³: what Jolt gives a shape unless told otherwise. */
const DEFAULT_DENSITY = 1000;

function addBody(system: Types.PhysicsSystem, body: Body, shape: Types.Shape, isContinuous: boolean): Types.Body {
  return Temporaries.during((temporaries) => {
    const motion = {
      static: Jolt.EMotionType_Static,
      kinematic: Jolt.EMotionType_Kinematic,
      dynamic: Jolt.EMotionType_Dynamic,
    }[body.type];
    const layer = !body.collides ? LAYERS.nonColliding : body.type === 'static' ? LAYERS.static : LAYERS.moving;
    const [position, rotation] = [temporaries.point(body.position), temporaries.rotation(body.rotation)];
    const settings = temporaries.keep(new Jolt.BodyCreationSettings(shape, position, rotation, motion, layer));
    settings.mLinearVelocity = temporaries.vector(body.velocity);
    settings.mAngularVelocity = temporaries.vector(body.angularVelocity);
    settings.mFriction = FRICTION;
    // The other engines have no damping by default.
    settings.mLinearDamping = settings.mAngularDamping = 0;
    if (body.type === 'dynamic') {
      if (isContinuous) settings.mMotionQuality = Jolt.EMotionQuality_LinearCast;
      settings.mOverrideMassProperties = Jolt.EOverrideMassProperties_CalculateInertia;
      settings.mMassPropertiesOverride.mMass =
        body.mass ?? (shape.GetMassProperties().mMass * body.density) / DEFAULT_DENSITY;
    }
    const created = system.GetBodyInterface().CreateBody(settings);
    const isAwake = body.type !== 'static' && !body.asleep;
    const activation = isAwake ? Jolt.EActivation_Activate : Jolt.EActivation_DontActivate;
    system.GetBodyInterface().AddBody(created.GetID(), activation);
    return created;
  });
}

export function addBodies(system: Types.PhysicsSystem, scene: Scene): Types.Body[] {
  const forms = new Set<Shape>(scene.bodies.map((body) => body.shape));
  const shapes = new Map([...forms].map((form) => [form, buildShape(form)]));
  // Jolt's continuous collision is off by default, and then small bodies fall through triangles. Solid ground pushes
  // them back out, so there it is spared the cost.
  const hasTriangles = [...forms].some(({ type }) => type === 'trimesh' || type === 'heightfield');
  const bodies = scene.bodies.map((body) => addBody(system, body, shapes.get(body.shape)!, hasTriangles));
  for (const shape of shapes.values()) shape.Release();
  return bodies;
}

export function addJoint(system: Types.PhysicsSystem, { bodies: ends, anchors, hinge }: Joint, bodies: Types.Body[]) {
  Temporaries.during((temporaries) => {
    const [first, second] = [bodies[ends[0]]!, bodies[ends[1]]!];
    const fromCenterOfMass = (body: Types.Body, [x, y, z]: Vector) => {
      const center = body.GetShape().GetCenterOfMass();
      return temporaries.point([x - center.GetX(), y - center.GetY(), z - center.GetZ()]);
    };
    const settings = temporaries.keep(hinge ? new Jolt.HingeConstraintSettings() : new Jolt.PointConstraintSettings());
    settings.mSpace = Jolt.EConstraintSpace_LocalToBodyCOM;
    settings.mPoint1 = fromCenterOfMass(first, anchors[0]);
    settings.mPoint2 = fromCenterOfMass(second, anchors[1]);
    if (settings instanceof Jolt.HingeConstraintSettings) {
      settings.mHingeAxis1 = settings.mHingeAxis2 = temporaries.vector([1, 0, 0]);
      settings.mNormalAxis1 = settings.mNormalAxis2 = temporaries.vector([0, 1, 0]);
      if (hinge?.range) [settings.mLimitsMin, settings.mLimitsMax] = hinge.range;
    }
    const constraint = settings.Create(first, second);
    if (hinge?.motor) {
      const driven = Jolt.castObject(constraint, Jolt.HingeConstraint);
      driven.GetMotorSettings().mMinTorqueLimit = -hinge.motor.torque;
      driven.GetMotorSettings().mMaxTorqueLimit = hinge.motor.torque;
      driven.SetMotorState(Jolt.EMotorState_Velocity);
      driven.SetTargetAngularVelocity(hinge.motor.speed);
    }
    system.AddConstraint(constraint);
  });
}

/** Keeps joined bodies from colliding, as the other engines' joints do. */
export function excludeJoinedPairs(scene: Scene, bodies: Types.Body[]) {
  const pairs = scene.joints
    .map((joint) => joint.bodies)
    .filter((ends) => ends.every((at) => scene.bodies[at]!.collides));
  if (pairs.length === 0) return;
  // The bodies share the table, and the last of them frees it.
  const table = new Jolt.GroupFilterTable(bodies.length);
  for (const pair of pairs) {
    table.DisableCollision(...pair);
    for (const at of pair) {
      const group = bodies[at]!.GetCollisionGroup();
      group.SetGroupFilter(table);
      group.SetGroupID(0);
      group.SetSubGroupID(at);
    }
  }
}
