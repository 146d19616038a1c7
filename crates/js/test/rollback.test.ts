import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Level, Snapshot, World } from 'drystone';
import { ball, cube, near, refuses, run, withFloor } from './support.js';

function pile(): World {
  const { world } = withFloor();
  world.addBodies(Array.from({ length: 20 }, (_, at) => cube([0.3 * Math.sin(at), 0.6 + 1.1 * at, 0.2 * (at % 3)])));
  run(world, 40);
  return world;
}

test('a restore replays to the bit, and brings the same objects back', () => {
  const world = pile();
  const snapshot = world.snapshot();
  const [, first] = world.bodies();
  const [collider] = world.bodies()[2].colliders();
  const play = () => {
    first.remove();
    const added = world.addBody(ball([0, 30, 0]));
    run(world, 60);
    return added;
  };
  const added = play();
  const hash = world.stateHash();
  world.restore(snapshot);
  assert.deepEqual([world.stateHash(), world.syncHash()], [snapshot.stateHash(), snapshot.syncHash()]);
  assert.deepEqual([first.exists, added.exists, snapshot.stepCount], [true, false, 40]);
  assert.ok(world.bodies()[1] === first && world.bodies()[2].colliders()[0] === collider);
  play();
  assert.equal(world.stateHash(), hash);
  assert.equal(world.snapshot(snapshot), snapshot);
  assert.equal(snapshot.stateHash(), hash);
});

test('a late joiner goes on to the bit from bytes that leave the level out', () => {
  const [server, client] = [pile(), withFloor().world];
  const [ours, theirs] = [new Level(server), new Level(client)];
  assert.equal(ours.key(), theirs.key());
  const [whole, short] = [server.snapshot().toBytes(), server.snapshot().toBytes({ level: ours })];
  assert.ok(short.length < whole.length / 2);
  client.restore(Snapshot.fromBytes(short, { trusted: true, level: theirs }));
  for (const world of [server, client]) run(world, 30);
  assert.equal(client.stateHash(), server.stateHash());
  assert.equal(Snapshot.fromBytes(whole).stepCount, 40);
  refuses(() => Snapshot.fromBytes(short), 'file', /level/);
  refuses(() => Snapshot.fromBytes(whole.subarray(0, 99)), 'file', /not a usable snapshot/);
});

test('a world file is read as text, bytes or an object, as people save it', () => {
  const world = pile();
  const text = world.save();
  const loaded = World.fromJSON(text);
  near(loaded.bodies()[20].position(), world.bodies()[20].position(), 0);
  const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const forms = [
    windows,
    Buffer.from(windows),
    Buffer.from(windows, 'utf16le'),
    Buffer.from(windows, 'utf16le').swap16(),
  ];
  for (const file of [...forms, Buffer.from(text, 'utf16le'), new TextEncoder().encode(text).buffer, world.toJSON()]) {
    assert.equal(World.fromJSON(file).stateHash(), loaded.stateHash());
  }
});

test('a bad world file says what is wrong, and where', () => {
  refuses(() => World.fromJSON(''), 'file', /the file is empty/);
  refuses(() => World.fromJSON('{\n"bodies": [] // none\n}'), 'file', /line 2.*JSON has no comments/);
  refuses(() => World.fromJSON('{"bodies": []} {}'), 'file', /trailing characters/);
  refuses(() => World.fromJSON('{"bodies": [{"shap": 1}]}'), 'file', /bodies\[0\].shap: .*"shape"/);
  refuses(() => World.fromJSON('{"version": 99, "bodies": []}'), 'file', /newer than this release/);
  refuses(() => World.fromJSON(new Uint8Array([123, 233, 125])), 'file', /not UTF-8/);
  refuses(() => World.fromJSON(`{"bodies": [{"shape": ${'{"child":'.repeat(9999)}`), 'file', /deep|recursion/);
});
