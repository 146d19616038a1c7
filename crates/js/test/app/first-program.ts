import { init, World } from 'drystone';
import { Physics } from 'drystone/three';
import { BoxGeometry, InstancedMesh, Matrix4, Mesh, SphereGeometry } from 'three';

declare const process: { argv: string[] };

const worldFileText = process.argv[2];
const floorMesh = Object.assign(new Mesh(new BoxGeometry(20, 1, 20)).translateY(-0.5), { name: 'floor' });
const ballMesh = new Mesh(new SphereGeometry(0.5)).translateY(2);
const chairMesh = new InstancedMesh(new BoxGeometry(), undefined, 3);
for (let at = 0; at < 3; at++) chairMesh.setMatrixAt(at, new Matrix4().setPosition(2 + 2 * at, 1, 0));

await init();
const physics = new Physics();
physics.add(floorMesh);
const ball = physics.add(ballMesh, { type: 'dynamic', mass: 2 });
const chairs = physics.addInstances(chairMesh, { mass: 4, collider: 'box' });
const met = new Set<string>();
ball.onCollide(({ other }) => met.add(other.object.name));
ball.applyImpulse([0, 10, 0]);
physics.update(1 / 60);

const world = World.fromJSON(worldFileText);
world.step();
console.log(world.stateHash());

for (let frame = 0; frame < 300; frame++) physics.update(1 / 60);
console.log([...met].join());
console.log(ballMesh.position.y.toFixed(2), String(chairs.length), chairMesh.instanceMatrix.array[13].toFixed(2));
