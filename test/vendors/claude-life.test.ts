// How the real Claude Code starts, dies and comes back.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GREETING, INITIAL_PROMPT, Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { CLAUDE_TOKEN, claudeRig, trustDirectories, writeSettings } from './rigs/claude.js';
import { VENDORS } from './rigs/rig.js';

const stages = new Stages(new Pair(claudeRig, 'tmux'));
const headless = new Stages(new Pair(claudeRig, null));
const sees = ({ world }: Stage, text: string | RegExp) => expect.poll(() => world.screen('ada')).toMatch(text);

/** Launches another agent in the same directory, and has a turn with it. */
async function neighbour(stage: Stage, name: string) {
  await stage.world.launch('--name', name, '--tmux', '--detach', 'claude', ...claudeRig.argv('headed'));
  return stage.world.dm(name, stage.cue({ say: 'Hello.' }), '--wait');
}

test("a deleted transcript gives a fresh conversation and a warning, never the neighbour's", async () => {
  const stage = await stages.shared();
  const { world, model } = stage;
  const neighbours = await neighbour(stage, 'cy');
  const { resumeId } = await world.show('ada');
  await world.nexus('stop', 'ada');
  const projects = join(world.home, '.claude/projects');
  rmSync(
    join(
      projects,
      Object.keys(world.files(projects)).find((path) => path.endsWith(`${resumeId}.jsonl`))!,
    ),
  );

  expect(await stage.chat()).toMatchObject({ contextLost: true });

  expect(model.timesSeen(neighbours.body)).toBe(0);
  expect(await world.rows('ada')).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('is gone') as string }),
  );
  await world.nexus('rm', 'cy');
});

test.for([stages, headless])('no credential is stored or shows in an argv: $pair.mode', async (source) => {
  const stage = await source.last();
  const { world } = stage;
  const script = world.write('token.sh', `printf %s "$NEXUS_TOKEN" > ${world.root}/token`);
  await world.ask('ada', stage.cue({ call: claudeRig.tools.shell(`sh ${script}`) }));

  const commandLines = (await world.agentProcesses()).map(({ args }) => args).join('\n');

  expect(commandLines).toContain('--mcp-config');
  expect(commandLines).not.toContain(CLAUDE_TOKEN);
  expect(commandLines).not.toContain(readFileSync(join(world.root, 'token'), 'utf8'));
  expect(Object.values(world.files(world.nexusHome)).join()).not.toContain(CLAUDE_TOKEN);
});

test('the trust dialog waits for a person; then the initial prompt and their own hook run once', async () => {
  const stage = await stages.empty();
  const { world, model } = stage;
  const hookLog = join(world.root, 'own-hook');
  trustDirectories(world);
  writeSettings(world, { hooks: { Stop: [{ hooks: [{ type: 'command', command: `echo ran >> ${hookLog}` }] }] } });
  model.when(INITIAL_PROMPT, { say: GREETING });

  const agent = await stage.launch({ flags: ['--initial-prompt', INITIAL_PROMPT] });

  expect(agent).toMatchObject({ state: 'waiting', detail: expect.stringContaining('nexus attach ada') as string });
  await sees(stage, /❯.*No/);
  expect(model.requests).toEqual([]);
  await world.press('ada', 'Down');
  await sees(stage, /❯.*Yes/);
  await world.press('ada', 'Enter');
  await world.until('ada', 'idle');
  expect(await world.rows('ada')).toMatchObject([
    { text: INITIAL_PROMPT },
    { text: GREETING },
    { outcome: 'completed' },
  ]);
  expect(readFileSync(hookLog, 'utf8')).toBe('ran\n');
});

test('Ctrl-Z does not freeze it, and kill-pane leaves no process', async () => {
  const stage = await stages.last();
  const { world } = stage;
  await world.press('ada', 'before', 'C-z');
  await stage.chat();
  await world.press('ada', '+after');
  await sees(stage, /^❯\sbefore\+after/m);
  const command = stage.longCommand();
  await world.dm('ada', stage.cue({ call: command.call }));
  await command.started();
  const { socket, pane } = (await world.show('ada')).tmux!;

  await world.tmux('-S', socket, 'kill-pane', '-t', pane);

  await world.until('ada', 'offline');
  await expect.poll(() => world.agentProcesses()).toEqual([]);
});

test('Ctrl-C during start-up fails the launch and leaves no process', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  // Claude starts too fast for a key to be timed, so it is kept reading its settings from a pipe.
  const pipe = join(world.root, 'settings.pipe');
  await world.run('mkfifo', [pipe]);
  const launch = world.attempt([
    'launch',
    '--name',
    'ada',
    '--tmux',
    '--detach',
    'claude',
    '--system-prompt-file',
    pipe,
  ]);
  await expect
    .poll(() => world.agentProcesses())
    .toContainEqual(expect.objectContaining({ args: expect.stringContaining('--plugin-dir') as string }));

  await world.press('ada', 'C-c');

  expect(await launch).toMatchObject({ exitCode: 1 });
  await expect.poll(() => world.agentProcesses()).toEqual([]);
});

test('behind a wrapper script and in bypass-permissions mode, mail still goes in without a dialog', async () => {
  const stage = await stages.empty();
  const { world } = stage;
  world.program('claude', `'${VENDORS}/node_modules/.bin/claude' "$@"; exit`);
  // Claude allows this mode to root only in a sandbox, and tests may run as root.
  world.env.IS_SANDBOX = '1';
  writeSettings(world, { skipDangerousModePermissionPrompt: true });
  const flags = ['--name', 'ada', '--tmux', '--detach', '--initial-prompt', 'update'];
  const { pid } = await world.launch(...flags, 'claude', '--dangerously-skip-permissions');
  await world.until('ada', 'idle');

  await stage.chat();

  expect((await world.rows('ada'))[0], 'the word is a prompt, not a subcommand').toMatchObject({ text: 'update' });
  expect((await world.agentProcesses()).find((each) => each.pid === pid)!.args).toMatch(/^\S*claude /);
  await sees(stage, 'bypass permissions');
});
