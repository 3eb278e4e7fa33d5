import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeCheckedPack, UnfitWork, writePack } from '../../src/daemon/landing/packs.js';
import { finishPack, openStore, putPack, storeGit } from '../../src/daemon/tasks/posted/stores.js';
import { Git } from '../../src/daemon/worktrees/git.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { createWorld } from '../support/world.js';

async function twoRepositories() {
  const world = createWorld();
  const run = await makeRepository(world);
  await run(world.root, 'clone', world.project, 'far');
  const [here, far] = [new Git(join(world.project, '.git'), world.env), new Git(join(world.root, 'far'), world.env)];
  const base = await here.run('rev-parse', 'HEAD');
  let packs = 0;
  const pack = async (commit: string, has = [base]) => {
    const file = join(world.root, `pack-${packs++}`);
    await writePack(far, file, [commit], has);
    return file;
  };
  return { world, here, far, base, pack, commit: (name: string) => commitFile(world, run, far.cwd, name) };
}

test('of a pack that is cut short, lacks a parent or would write into .git, nothing is taken in', async () => {
  const { here, far, base, pack, commit } = await twoRepositories();
  const [first, second] = [await commit('one'), await commit('two')];
  const tree = await far
    .with({ input: `040000 tree ${await far.run('rev-parse', 'HEAD^{tree}')}\t.git\n` })
    .run('mktree');
  const intruder = await far.makeCommit(tree, [base], 'Intrude');
  const cut = await pack(second);
  truncateSync(cut, 100);
  const noise = await pack(base);
  appendFileSync(noise, 'not a pack');
  const before = await here.run('count-objects', '-v');

  const cases = [
    [cut, second],
    [noise, second],
    [await pack(second, [first]), second],
    [await pack(first), second],
    [await pack(intruder), intruder],
  ] as const;
  for (const [file, named] of cases) await expect(takeCheckedPack(here, file, named)).rejects.toThrow(UnfitWork);
  expect(await here.run('count-objects', '-v')).toBe(before);

  await takeCheckedPack(here, await pack(second), second);
  expect([await here.run('show', `${second}:one`), await here.list('for-each-ref', '--format=%(objectname)')]).toEqual([
    'one',
    [base],
  ]);
});

test('a shallow clone can be sent, in chunks that come in any order', async () => {
  const { world, here, far, commit } = await twoRepositories();
  const tip = await commit('one');
  await here.in(world.root).run('clone', '--depth=1', `file://${far.cwd}`, 'shallow');
  const [home, store, file] = [
    world.directory('other'),
    { key: '0'.repeat(16), name: 'shop' },
    join(world.root, 'pack'),
  ];
  const opening = { store, isSha256: false, committer: { name: '-Ada', email: 'ada@example.com' } };
  expect(await openStore(home, opening, world.env)).toEqual({ has: [], shallow: [] });

  await writePack(here.in(join(world.root, 'shallow')), file, [tip], []);
  const bytes = readFileSync(file);
  for (const [offset, end] of [
    [50, undefined],
    [0, 50],
  ] as const)
    putPack(home, { store, pack: 'm_1', offset, data: bytes.toString('base64', offset, end) });
  await finishPack(home, { store, pack: 'm_1', shallow: [tip], deepened: [], into: 'main', tip }, world.env);
  expect(await storeGit(home, store, world.env).list('rev-list', 'main')).toEqual([tip]);
  expect(await openStore(home, opening, world.env)).toEqual({ has: [tip], shallow: [tip] });
});
