import { chmodSync, existsSync, lstatSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { codeOf } from '../../src/protocol/errors.js';
import { dyingClient } from '../support/dying.js';
import { linkedMachine } from '../support/machines.js';
import { addSubmodule, commitFile, makeRepository } from '../support/repository.js';
import { hold, seen, worldWith } from '../support/stand-in/install.js';
import { walk } from '../support/walk.js';
import type { World } from '../support/world.js';

const FORKS = ['--env', 'STAND_IN_FORKS=1'];
const HISTORY = '[[history]]';

const fork = (world: World, parent: string, name: string, ...flags: string[]) =>
  world.json<Agent>('fork', parent, '--name', name, ...flags);

/** Each file with its mode and content, but for git's own. */
function filesIn(top: string) {
  const files = walk(top).filter(({ path, stats }) => !stats.isDirectory() && !/(^|\/)\.git(\/|$)/.test(path));
  const read = (path: string) => (lstatSync(path).isSymbolicLink() ? readlinkSync(path) : readFileSync(path, 'latin1'));
  return Object.fromEntries(files.map(({ path, stats }) => [path, [stats.mode & 0o170100, read(join(top, path))]]));
}

test('a fork waits for the turn, holds its parent’s mail, and has its settings, its past and its own use', async () => {
  const world = await worldWith();
  const flags = ['--name', 'api/ada', '--role', 'coder', '--project', 'shop', '--budget', '2M', ...FORKS];
  const ada = JSON.parse(
    (await world.attempt(['launch', '--json', ...flags, 'stand-in', '--deep'], { env: { SECRET: 'hers' } })).stdout,
  ) as Agent;
  const nexus = await world.client({ SECRET: 'the caller’s' });
  await nexus.fork('ada', { name: 'early' });
  const turn = hold(world);
  await world.untilMessage((await world.dm('ada', `first ${turn.directive}`)).id, 'delivered');
  const queued = await world.dm('ada', 'second', '--timing', 'yield_turn');

  expect(await world.failure(['fork', 'ada', '--name', 'early'])).toMatchObject({ code: 'name_taken' });
  const calledOff = world.attempt(['fork', 'ada', '--name', 'never']);
  await new Promise((waits) => calledOff.stderr.once('data', waits));
  calledOff.kill('SIGKILL');
  await calledOff;
  const bea = await nexus.fork('ada', { name: 'bea', role: 'critic' }, { onProgress: turn.release });

  expect(bea).toMatchObject({ name: 'api/bea', role: 'critic', project: 'shop', forkedFrom: 'api/ada', tokens: 0 });
  expect(world.descriptor(bea)).toMatchObject({ argv: ['--deep'], options: { budget: '2M' }, team: null });
  await world.untilMessage(queued.id, 'done');
  expect(await world.ask('bea', HISTORY)).toMatch(/^(?!.*second).*first/s);
  expect(await world.ask('early', `${HISTORY} [[say none]]`)).toBe('none');
  expect(world.descriptor(bea).facts, 'it is never forked again').not.toHaveProperty('forkOf');
  await world.ask('bea', '[[shell echo $SECRET]]');
  expect(await world.rows('bea')).toMatchObject([
    ...[{ turn: 1, kind: 'input' }, { text: 'holding' }, { earlier: true }, { text: 'It was forked from api/ada.' }],
    ...[{ turn: 2, kind: 'input' }, { kind: 'text' }, { kind: 'turn_end' }],
    ...[{ turn: 3, kind: 'input' }, { output: 'hers\n' }, { kind: 'turn_end' }],
  ]);
  expect(await nexus.usage()).toContainEqual(expect.objectContaining({ name: 'api/bea', turns: 2, outputTokens: 40 }));
  const primer = seen(world, 'conversation').findLast(({ agent }) => agent === bea.sessionId)!.mcpServers![0]!.env;
  expect(JSON.stringify(primer)).toMatch(/Your role: critic.*fork of the agent \W+api\/ada/);

  await nexus.stop('ada');
  const cy = await fork(world, 'ada', 'cy');
  await nexus.fork('cy', { name: 'di', argv: [] });
  expect(await world.ask('di', HISTORY)).toMatch(/first.*second/s);
  expect(world.descriptor(await world.show('di')).argv).toEqual([]);
  expect(await world.show('ada')).toMatchObject({ state: 'offline', resumeId: ada.resumeId });
  expect(cy.resumeId).not.toBe(ada.resumeId);
  expect((await nexus.members()).map(({ name }) => name!.slice(4))).toEqual(['ada', 'early', 'bea', 'cy', 'di']);
});

test('what cannot be forked is refused with the reason, and leaves nothing', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'first');
  await world.nexus('register', '--name', 'bot');
  const refusal = async (parent: string, ...flags: string[]) =>
    (await world.failure(['fork', parent, '--name', 'bea', ...flags])).message;

  expect(await refusal('bot')).toContain('joined by itself');
  expect(await refusal('ada')).toContain('does not offer session/fork');
  expect(await refusal('ada', '--worktree')).toContain('needs a git repository');
  expect(await refusal('ada', '--worktree', 'topic')).toContain('--worktree=topic');
  expect(await refusal('ada', '--worktree', '--cwd', '.')).toContain('Drop --cwd or --worktree');
  await makeRepository(world);
  expect(await refusal('ada', '--worktree=main')).toContain('a fork needs a new one');
  expect(await world.json<Agent[]>('members')).toMatchObject([{ name: 'ada', state: 'idle' }, { name: 'bot' }]);
  expect(await world.ask('ada', HISTORY)).toContain('first');
});

test('a worktree has all the uncommitted work of an untidy parent, which is only read', async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  await addSubmodule(world, git);
  for (const name of ['gone', 'tool', 'both', 'clash', 'folder/file', 'file', 'hidden'])
    await commitFile(world, git, world.project, name);
  await git(world.project, 'switch', '-c', 'side');
  await commitFile(world, git, world.project, 'clash', 'theirs');
  await git(world.project, 'switch', 'main');
  const nexus = await world.client();
  const setup = { copy: ['.env'], setup: 'echo made > built' };
  const env = { STAND_IN_FORKS: '1' };
  const cwd = join(world.project, 'app');
  const ada = await nexus.launch({ harness: 'stand-in', name: 'ada', cwd, env, worktree: setup });
  await world.ask('ada', 'first');
  const top = ada.worktree!.path;
  const write = (name: string, content: string | Uint8Array) => world.write(join(top, name), content);
  await commitFile(world, git, top, 'clash', 'ours');
  write('file', 'stashed');
  await git(top, 'stash');
  await world.run('git', ['merge', 'side'], { cwd: top });
  write('both', 'staged');
  write('intended', 'later');
  await git(top, 'add', 'both');
  await git(top, 'add', '--intent-to-add', 'intended');
  await git(top, 'update-index', '--assume-unchanged', 'hidden');
  for (const name of ['gone', 'folder', 'file']) rmSync(join(top, name), { recursive: true });
  symlinkSync('app', join(top, 'folder'));
  write('app/file', 'behind the link');
  chmodSync(join(top, 'tool'), 0o700);
  for (const name of ['both', 'hidden', 'file/inside', '.env', 'new/"odd\nname', 'built']) write(name, 'edited\r\n');
  write('binary', new Uint8Array([0, 255, 13, 10]));
  await commitFile(world, git, join(top, 'lib'), 'unpushed');
  write('lib/README', 'staged in the submodule');
  await git(join(top, 'lib'), 'add', 'README');
  await git(top, 'init', 'stray');
  const stateOf = (at: string) =>
    Promise.all(
      ['status --porcelain=2 -uall -- :!stray', 'rev-parse HEAD MERGE_HEAD stash', '-C lib diff --cached'].map((args) =>
        git(at, '--no-optional-locks', ...args.split(' ')),
      ),
    );
  const index = join(await git(top, 'rev-parse', '--absolute-git-dir'), 'index');
  const before = { state: await stateOf(top), files: filesIn(top), index: readFileSync(index) };

  const notices: string[] = [];
  const bea = await nexus.fork('ada', { name: 'bea', worktree: {} }, { onProgress: (text) => notices.push(text) });

  const copy = bea.worktree!.path;
  expect(bea).toMatchObject({ cwd: join(copy, 'app'), worktree: { branch: 'nexus/bea' } });
  expect(await stateOf(copy)).toEqual(before.state);
  expect(filesIn(copy)).toEqual({ ...before.files, built: [0o100000, 'made\n'] });
  expect(notices).toContain(`${top}/stray/ is a repository, and is left out.`);
  expect({ state: await stateOf(top), files: filesIn(top), index: readFileSync(index) }).toEqual(before);
  expect(world.descriptor(bea).worktree).toMatchObject({ repository: world.project, base: 'refs/heads/main' });
  expect(bea.worktree!.port).not.toBe(ada.worktree!.port);
});

test('an agent of another machine is forked over there', async () => {
  const here = await worldWith();
  const { far } = await linkedMachine(here);
  await here.launch('--on', 'box', '--cwd', far.project, '--name', 'ada', ...FORKS, 'stand-in');
  await here.ask('ada@box', 'first');

  const bea = await fork(here, 'ada@box', 'bea', '--cwd', '~', '--accept-from', 'human');

  expect(bea).toMatchObject({ name: 'bea', machine: 'box', cwd: far.home, forkedFrom: 'ada@box' });
  expect(await here.ask('bea@box', HISTORY)).toContain('first');

  const refusal = async (...words: string[]) => (await here.failure([...words, '--cwd', 'nowhere'])).message;
  expect(await refusal('fork', 'ada@box', '--name', 'cy')).toBe(await refusal('set', 'ada@box'));
});

test('whatever step the daemon is killed at, with or without the command, there is one whole fork in the end', async () => {
  const world = await worldWith();
  const { nexus, trigger } = await dyingClient(world);
  const git = await makeRepository(world);
  world.write('nexus/config.toml', '[worktree]\nsetup = "echo made > built"');
  const ada = await world.launch('--name', 'ada', ...FORKS, 'stand-in');
  await world.ask('ada', 'first');
  world.write(join(world.project, 'draft'), 'uncommitted');
  const names = ['ada'];

  for (let step = 1; !existsSync(trigger); step++) {
    const options = { name: `bea-${step}`, worktree: {} };
    const { name } = options;
    names.push(name);
    world.write(trigger, String(step));
    // A command that dies with the daemon is typed again, with a new id. Any other turns to the next daemon by itself.
    const diesToo = (again: boolean) => (again ? expect.unreachable('killed') : { agent: 'ada', ...options });
    if (step % 3 !== 0) await nexus.calls.follow('fork', diesToo, {}).catch(String);
    const outcome = await nexus.fork('ada', options).then(() => 'made', codeOf);

    expect(step % 3 === 0 ? ['made'] : ['made', 'name_taken'], `step ${step}`).toContain(outcome);
    if (existsSync(trigger)) break;
    expect((await nexus.ask(name, HISTORY)).answer, `step ${step}`).toContain('first');
    const path = join(world.nexusHome, 'worktrees', `my project-${name}`);
    expect(world.files(path)).toMatchObject({ draft: 'uncommitted', built: 'made\n' });
  }

  rmSync(trigger);
  expect(names.length).toBeGreaterThan(15);
  const members = await world.json<Agent[]>('members');
  expect(members).toMatchObject(names.map((name) => ({ name, state: 'idle' })));
  expect(new Set(members.map(({ resumeId }) => resumeId)).size).toBe(names.length);
  expect((await world.agentProcesses()).filter(({ args }) => args.includes('acp-agent'))).toHaveLength(names.length);
  expect((await git(world.project, 'worktree', 'list')).split('\n')).toHaveLength(names.length);
  expect(members[0]).toMatchObject({ pid: ada.pid, resumeId: ada.resumeId });
  expect((await world.ask('ada', HISTORY))!.match(/<nexus /g)).toHaveLength(1);
  expect((await world.nexus('search', 'echo: first', '--json')).split('\n')).toHaveLength(names.length);
}, 180_000);
