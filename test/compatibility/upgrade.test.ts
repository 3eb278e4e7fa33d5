import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installCopy } from '../support/install-copy.js';
import { installStandIn, seen } from '../support/stand-in/install.js';
import { createWorld, REPOSITORY } from '../support/world.js';

/** Installs the build under another id, and returns a way to put the real one in its place. */
function installOlderBuild(
  world: ReturnType<typeof createWorld>,
  alter: (copy: ReturnType<typeof installCopy>) => void,
) {
  const copy = installCopy(world);
  const id = /^\/\/(\w+)/.exec(readFileSync(join(copy.root, 'dist/cli.cjs'), 'utf8'))![1]!;
  for (const bundle of ['cli', 'fast', 'daemon', 'host']) copy.patch(`${bundle}.cjs`, id, 'older');
  alter(copy);
  return () => {
    rmSync(join(copy.root, 'dist'), { recursive: true });
    cpSync(join(REPOSITORY, 'dist'), join(copy.root, 'dist'), { recursive: true });
  };
}

test('a host of another protocol keeps running, and its mail is held until a restart', async () => {
  const world = createWorld();
  const upgrade = installOlderBuild(world, ({ patch }) => {
    patch('daemon.cjs', /protocol:(1|PROTOCOL_VERSION)\b/g, 'protocol:0');
    patch('host.cjs', /protocol!==(1|PROTOCOL_VERSION)\b/g, 'protocol!==0');
  });
  installStandIn(world);
  await world.attempt(['launch', '--name', 'ada', 'stand-in']);
  await expect.poll(() => seen(world, 'conversation')).toHaveLength(1);

  upgrade();
  const { id } = await world.dm('ada', 'hello');
  await expect.poll(() => world.message(id)).toMatchObject({ heldBecause: 'version' });
  expect(await world.agentProcesses()).toContainEqual(expect.objectContaining({ pid: seen(world, 'start')[0]!.pid }));
  await world.nexus('restart', 'ada');
  await world.untilMessage(id, 'done');
});

test.each(['journal/messages.jsonl', 'agents/*/descriptor.json'])(
  '%s of a newer format is refused, and all is left untouched',
  async (pattern) => {
    const world = createWorld();
    installStandIn(world);
    const { sessionId } = await world.launch('--name', 'ada', 'stand-in');
    await world.ask('ada', 'hi');
    await world.nexus('stop', 'ada');
    await world.nexus('daemon', 'stop');
    const file = join(world.nexusHome, pattern.replace('*', sessionId));
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"format": ?1/, '"format":2'));
    const data = () => ['agents', 'journal'].map((name) => world.files(join(world.nexusHome, name)));
    const before = data();

    expect(await world.failure(['members'])).toMatchObject({
      exitCode: 1,
      code: 'newer_format',
      message: expect.stringContaining(file) as string,
    });
    expect(data()).toEqual(before);
  },
);
