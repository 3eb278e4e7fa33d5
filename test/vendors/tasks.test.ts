// Tasks on the real vendors. Their models edit with their own file tools, and none runs git.
import { expect, test } from 'vitest';
import type { Task } from '../../src/protocol/task.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { createWorld } from '../support/world.js';
import { Gate, type ModelRequest, type Reply } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { hermesRig } from './rigs/hermes.js';
import { opencode2Rig } from './rigs/opencode-2.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor, type Rig } from './rigs/rig.js';

const AUTHORS_TOOLS = ['task_blocked', 'task_submit'];
const CHECK = 'if grep -r TODO app; then exit 1; fi';
// The TUI's default mode has a server judge each call, which the scripted model cannot do.
const CLAUDE_EDITS = 'harness = "claude"\nargs = ["--permission-mode", "acceptEdits"]';

const write = ({ tools }: Rig, path: string, line: string): Reply => ({ call: tools.write(path, `${line}\n`) });
const read = ({ tools }: Rig, path: string): Reply => ({ call: tools.read(path) });
const submit = ({ tools }: Rig, summary = 'Done.'): Reply => ({ call: tools.nexus('task_submit', { summary }) });

const taskToolsIn = (request?: ModelRequest) =>
  request?.tools?.flatMap((name) => /(?<=^|nexus_+)task(s|_\w+)$/.exec(name)?.[0] ?? []).sort();

/** A repository whose tasks land by themselves. Its check is red while the app has a TODO. */
async function openShop(work = '') {
  const world = createWorld();
  const runGit = await makeRepository(world);
  const git = (...args: string[]) => runGit(world.project, ...args);
  await commitFile(world, runGit, world.project, 'app/price', 'price\n');
  await commitFile(world, runGit, world.project, 'nexus.toml', `[work]\ncheck = "${CHECK}"\nland = "auto"\n${work}\n`);
  const start = await git('rev-parse', 'main');
  return {
    world,
    git,
    install: (rig: Rig) => installVendor(world, rig),
    /** The cue stays out of the title, which some vendors show their models among the latest commits. */
    add: ({ harness }: Rig, title: string, cue: string) =>
      world.json<Task>('task', 'add', `${title}\n${cue}`, '--harness', harness),
    /** A task that waits for an approval comes to rest too, and so fails the test. */
    rest: async (...ids: string[]) => (await world.client()).waitTasks(ids),
    landed: async () => (await git('log', '--format=%s', `${start}..main`)).split('\n'),
    untilTidy: async () => {
      await expect.poll(() => git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
      expect(await git('status', '--porcelain')).toBe('');
    },
  };
}

test('three vendors land tasks from their TUIs, through a conflict and a red check', async () => {
  const { world, git, install, add, rest, landed, untilTidy } = await openShop(CLAUDE_EDITS);
  const [claude, codex, opencode] = [await install(claudeRig), await install(codexRig), await install(opencodeRig)];
  const gates = [new Gate(), new Gate(), new Gate()] as const;
  claude.when(
    'round it',
    { ...read(claudeRig, 'app/price'), gate: gates[0] },
    write(claudeRig, 'app/price', 'rounded price'),
    submit(claudeRig, 'It is rounded once.'),
  );
  codex.when('tax it', write(codexRig, 'app/price', 'price with tax'), { ...submit(codexRig), gate: gates[1] });
  codex.when(
    'has begun merging main',
    read(codexRig, 'app/price'),
    write(codexRig, 'app/price', 'rounded price with tax'),
    submit(codexRig),
  );
  opencode.when('sum it', write(opencodeRig, 'app/total', 'TODO'), { ...submit(opencodeRig), gate: gates[2] });
  opencode.when('app/total:TODO', write(opencodeRig, 'app/total', 'total'), submit(opencodeRig));

  await add(claudeRig, 'Round prices', 'round it');
  await add(codexRig, 'Add tax', 'tax it');
  await add(opencodeRig, 'Show the total', 'sum it');
  await Promise.all(gates.map(({ reached }) => reached));
  expect(await world.json('members')).toMatchObject(Array(3).fill({ mode: 'headed', backend: 'tmux' }));
  expect([claude, codex, opencode].map(({ requests }) => taskToolsIn(requests[0]))).toEqual(
    Array(3).fill(AUTHORS_TOOLS),
  );
  expect(codex.everSaw('`sandbox_mode` is `workspace-write`')).toBe(true);

  gates[0].open();
  gates[2].open();
  expect(await rest('t_1')).toMatchObject([{ state: 'landed', attempts: 0 }]);
  gates[1].open();
  expect(await rest('t_2', 't_3')).toMatchObject(Array(2).fill({ state: 'landed', attempts: 1 }));

  expect(codex.everSaw('=======\nrounded price\n>>>>>>>')).toBe(true);
  expect((await landed()).sort()).toEqual(['Add tax', 'Round prices', 'Show the total']);
  expect(await git('show', 'main:app/price', 'main:app/total')).toBe('rounded price with tax\ntotal');
  expect(await git('diff', '--name-only', 'main~3', 'main')).toBe('app/price\napp/total');
  expect(await git('log', '--format=%s', '-G', 'TODO|<<<<<<<', 'main', '--', 'app')).toBe('');
  expect(await git('log', '--format=%b', '--grep', 'Nexus-Task: t_1')).toContain('It is rounded once.');
  await untilTidy();
  await expect.poll(() => world.agentProcesses()).toEqual([]);
});

test('a lead adds two tasks and hears of both ends, and no other agent is offered the tools', async () => {
  const { world, git, install, rest, landed } = await openShop('harness = "codex"\nhire = ["lead"]');
  const [claude, codex] = [await install(claudeRig), await install(codexRig)];
  const hire = (input: { text: string; after?: string[] }) => ({ call: claudeRig.tools.nexus('task_add', input) });
  claude.when('plan it', hire({ text: 'Add tax\ntax it' }), hire({ text: 'Show the total\nsum it', after: ['t_1'] }));
  codex.when('tax it', write(codexRig, 'app/tax', 'tax'), submit(codexRig, 'The rate is a fifth.'));
  codex.when('sum it', write(codexRig, 'app/total', 'total'), submit(codexRig, 'It is in the footer.'));

  await world.launch('--name', 'ada', '--tmux', '--detach', 'claude', ...claudeRig.argv('headed'));
  await world.ask('ada', 'good morning');
  expect(claude.requests.at(-1)!.tools).toContain('mcp__nexus__dm');
  expect(taskToolsIn(claude.requests.at(-1))).toEqual([]);
  await world.nexus('rm', 'ada');

  await world.launch('--name', 'lead', '--tmux', '--detach', 'claude', ...claudeRig.argv('headed'));
  await world.ask('lead', 'plan it');
  expect(taskToolsIn(claude.requests.at(-1))).toEqual(['task_add', 'tasks']);
  expect(await rest('t_1', 't_2')).toMatchObject(Array(2).fill({ state: 'landed', addedBy: 'lead' }));
  expect(await landed()).toEqual(['Show the total', 'Add tax']);

  const news = [
    `t_1 (Add tax) landed on main as ${await git('rev-parse', '--short=7', 'main~')}`,
    'The rate is a fifth.',
    `t_2 (Show the total) landed on main as ${await git('rev-parse', '--short=7', 'main')}`,
    'It is in the footer.',
  ];
  await expect.poll(() => news.map((text) => claude.timesSeen(text))).toEqual([1, 1, 1, 1]);
});

test('a reviewer of another harness asks for changes once, then approves', async () => {
  const { git, install, add, rest, landed, untilTidy } = await openShop(
    `harness = "codex"\nreviewer = "claude"\nreviewer-args = ${JSON.stringify(claudeRig.argv('headed'))}`,
  );
  const [claude, codex] = [await install(claudeRig), await install(codexRig)];
  const verdict = (approve: boolean, comments: string) => ({
    call: claudeRig.tools.nexus('task_verdict', { approve, comments }),
  });
  codex.when('tax it', write(codexRig, 'app/tax', 'a tenth'), submit(codexRig));
  claude.when('+a tenth', read(claudeRig, 'app/tax'), verdict(false, 'The rate is wrong.'));
  codex.when('The rate is wrong.', write(codexRig, 'app/tax', 'a fifth'), submit(codexRig));
  // The task lands while this reviewer is still in its turn, in the author's worktree.
  claude.when('+a fifth', verdict(true, 'That is the rate.'), { gate: new Gate() });

  await add(codexRig, 'Add tax', 'tax it');
  expect(await rest('t_1')).toMatchObject([
    { state: 'landed', attempts: 1, verdict: { harness: 'claude', approved: true, text: 'That is the rate.' } },
  ]);
  expect(claude.everSaw('1\ta tenth')).toBe(true);
  // Even a first request, which follows the start at once, has the tool.
  expect(claude.requests.map(taskToolsIn)).toEqual(claude.requests.map(() => ['task_verdict']));
  expect([await landed(), await git('show', 'main:app/tax')]).toEqual([['Add tax'], 'a fifth']);
  await untilTidy();
});

test.for([
  { name: 'Hermes', rig: hermesRig, mode: 'headed' },
  { name: 'OpenCode 2', rig: opencode2Rig, mode: 'headed' },
  { name: 'Claude Code', rig: claudeRig, mode: 'headless' },
  { name: 'Codex', rig: codexRig, mode: 'headless' },
  { name: 'OpenCode', rig: opencodeRig, mode: 'headless' },
])('$name, $mode, lands a task with no approval', async ({ rig, mode }) => {
  const { world, git, install, add, rest, untilTidy } = await openShop(
    `${CLAUDE_EDITS}\n${mode === 'headless' ? 'headless = true' : ''}`,
  );
  const [model, gate] = [await install(rig), new Gate()];
  model.when('tax it', write(rig, 'app/tax', 'a fifth'), { ...submit(rig), gate });

  await add(rig, 'Add tax', 'tax it');
  await Promise.race([gate.reached, rest('t_1')]);
  expect(await world.show('t_1')).toMatchObject({ mode, state: 'busy' });
  expect(taskToolsIn(model.requests[0])).toEqual(AUTHORS_TOOLS);
  gate.open();
  expect(await rest('t_1')).toMatchObject([{ state: 'landed', attempts: 0 }]);
  expect(await git('show', '--format=%s', '--name-only', 'main')).toBe('Add tax\n\napp/tax');
  await untilTidy();
});

test('an author that waits for its own background command gets no reminder, and submits after it', async () => {
  const { world, install, add, rest, landed } = await openShop(CLAUDE_EDITS);
  const claude = await install(claudeRig);
  const job = world.write('job.sh', `until [ -e ${world.root}/released ]; do sleep 0.2; done\n`);
  const { name, input } = claudeRig.tools.shell(`sh ${job}`);
  claude.when('tax it', { call: { name, input: { ...input, run_in_background: true } } }, { say: 'I will wait.' });
  claude.when('<task-notification>', write(claudeRig, 'app/tax', 'a fifth'), submit(claudeRig));

  await add(claudeRig, 'Add tax', 'tax it');
  const nexus = await world.client();
  await expect.poll(() => nexus.task('t_1')).toMatchObject({ state: 'working', heldBecause: 'job' });
  world.write('released', '');
  expect(await rest('t_1')).toMatchObject([{ state: 'landed' }]);
  expect(await landed()).toEqual(['Add tax']);
  expect(claude.everSaw('has no submission')).toBe(false);
});
