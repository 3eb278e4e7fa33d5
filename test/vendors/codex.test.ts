import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { BackendId } from '../../src/protocol/agent.js';
import { printDiagnosis } from './conformance/diagnose.js';
import { Pair, Stage, WORK } from './conformance/stage.js';
import { sitAtTerminal } from './conformance/terminal.js';
import { Gate } from './models/scripted-model.js';
import { codexRig } from './rigs/codex.js';

const { tools } = codexRig;
const PRIMER = 'You are the agent "ada"';

async function createStage(backend: BackendId | null) {
  const stage = await Stage.create(new Pair(codexRig, backend));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await printDiagnosis(stage.world, [stage.model]);
    await stage.close();
  });
  return stage;
}

/** What a command prints when ada runs it. */
async function outputOf(stage: Stage, command: string) {
  await stage.world.ask('ada', stage.cue({ call: tools.shell(command) }));
  return stage.model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')!.text;
}

/** Types a slash command that takes the TUI to another thread. */
async function switchThread(stage: Stage, command: string) {
  const resumeId = async () => (await stage.world.show('ada')).resumeId;
  const before = await resumeId();
  const person = await sitAtTerminal(stage);
  await person.sees(codexRig.tui.ready);
  await person.type(command);
  await person.insist(['Enter'], async () => (await resumeId()) !== before);
  return before;
}

test('the sandbox and approval policy hold after a revival, and in a thread started after it, until they are set', async () => {
  const stage = await createStage('tmux');
  const { world } = stage;
  // By default, the trusted project could be written to and the guarded call would ask.
  const expectSamePermissions = async () => {
    const path = stage.path('forbidden');
    expect(await outputOf(stage, `touch '${path}'`)).toMatch(/Read-only file system|not permitted/);
    expect(await world.ask('ada', stage.cue({ call: tools.guarded(path) }, { say: 'Refused.' }))).toBe('Refused.');
    expect(existsSync(path)).toBe(false);
  };
  await stage.launch({ argv: ['-s', 'read-only', '-a', 'never', '--search'] });
  await expectSamePermissions();

  await world.killHarness('ada');
  await expectSamePermissions();

  const first = await switchThread(stage, '/new');
  await expectSamePermissions();

  await switchThread(stage, `/resume ${first}`);
  expect(await world.show('ada')).toMatchObject({ resumeId: first });
  await expectSamePermissions();

  await switchThread(stage, '/fork');
  await world.nexus('set', 'ada', '--', '--search');
  await outputOf(stage, `touch '${stage.path('allowed')}'`);
  expect(existsSync(stage.path('allowed'))).toBe(true);
  expect((await world.rows('ada')).filter((row) => row.kind === 'turn_end' && row.earlier)).toEqual([]);
});

test('a steer that is lost to Esc, or to a crash, is delivered once', async () => {
  const stage = await createStage('tmux');
  const { world, model } = stage;
  // Killed in mid-command, an older sandbox leaves folders wherever it could write.
  await stage.launch({ argv: ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'] });
  const person = await sitAtTerminal(stage);

  for (const cut of [() => world.press('ada', 'Escape'), () => world.killHarness('ada')]) {
    const command = stage.longCommand();
    const first = await world.dm('ada', stage.cue({ call: command.call }));
    await command.started();
    await person.sees(/esc to interrupt/);
    const steer = await world.dm('ada', stage.cue({ say: 'Heard you.' }));
    await expect.poll(async () => (await world.message(steer.id)).state).toBe('sending');

    await cut();

    const { state, turn, rows } = await stage.outcome(steer);
    expect({ state, turn }).toEqual({ state: 'done', turn: (await world.message(first.id)).turn! + 1 });
    expect(rows).toContainEqual(expect.objectContaining({ kind: 'text', text: 'Heard you.' }));
    expect(model.timesSeen(steer.body)).toBe(1);
    command.release();
  }
});

test('in the default sandbox, `nexus dm` names the sandbox and the MCP tools, and starts no daemon', async () => {
  const stage = await createStage('tmux');
  const { world } = stage;
  await stage.launch();
  const { pid } = await world.json<{ pid: number }>('daemon', 'status');

  const output = await outputOf(stage, 'nexus dm human -m hello');

  expect(output).toMatch(/exited with code 1[^]*sandbox[^]*MCP/);
  expect(await world.json('inbox')).toEqual([]);
  const { stdout } = await world.run('ps', ['-A', '-ww', '-o', 'pid=,args=']);
  const daemons = stdout.split('\n').filter((line) => line.includes(`run.cjs daemon ${world.nexusHome}`));
  expect(daemons.map((line) => Number.parseInt(line))).toEqual([pid]);
});

test.for(['headed', 'headless'])('%s, a prompt in argv runs once, with the user’s instructions', async (mode) => {
  const stage = await createStage(mode === 'headed' ? 'tmux' : null);
  const { world, model } = stage;
  const [config] = codexRig.settingsFiles(world) as [string];
  world.write(config, `developer_instructions = "Speak of quinces."\n${readFileSync(config, 'utf8')}`);
  const prompt = stage.cue({ say: 'Hello.' });

  await stage.launch({ argv: [prompt] });
  await world.until('ada', 'idle');
  await world.killHarness('ada');
  await stage.chat();

  expect([prompt, 'Speak of quinces.', PRIMER].map((text) => model.timesSeen(text))).toEqual([1, 1, 1]);
});

test('the primer outlasts a compaction, and a subagent’s approval the parent’s turn', async () => {
  const stage = await createStage('tmux');
  const { world, model } = stage;
  const { resumeId } = await stage.launch();
  await stage.chat();
  const person = await sitAtTerminal(stage);
  const record = () => world.nexus('log', 'ada');
  await person.type('/compact');
  await person.insist(['Enter'], async () => (await record()).includes('compacted'));
  await stage.chat();
  expect(model.timesSeen(PRIMER)).toBe(1);

  const path = stage.path('by-the-subagent');
  const message = stage.cue({ call: tools.guarded(path) }, { say: 'The subagent speaks.' });
  const gate = new Gate();
  const spawn = { namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message } };

  await world.dm('ada', stage.cue({ call: spawn }, { say: 'Delegated.', gate }));
  await world.until('ada', 'waiting');
  gate.open();
  await expect.poll(record).toContain('It waits for a subagent.');
  await world.nexus('approve', 'ada');

  await expect.poll(() => model.requests.at(-1)!.messages.at(-1)!.text).toContain('exited with code 0');
  expect(existsSync(path)).toBe(true);
  expect(await world.until('ada', 'idle')).toMatchObject({ resumeId });
  expect(await world.rows('ada')).not.toContainEqual(expect.objectContaining({ text: 'The subagent speaks.' }));
});

test.for(['headed', 'headless'])('%s, a turn does not go on after `stop`', async (mode) => {
  const stage = await createStage(mode === 'headed' ? 'tmux' : null);
  const { world, model } = stage;
  await stage.launch();
  const command = stage.longCommand();
  await world.dm('ada', stage.cue({ call: command.call }, { call: tools.shell('touch too-late') }));
  await command.started();

  await world.nexus('stop', 'ada');

  expect(model.requests).toHaveLength(1);
  expect(readdirSync(world.project)).toEqual([WORK]);
});

test('headless, an untrusted folder stays read-only and its settings are not loaded', async () => {
  const stage = await createStage(null);
  const { world } = stage;
  const folder = world.directory('stranger');
  world.directory('stranger/.codex');
  await stage.launch({ flags: ['--cwd', folder] });
  expect(await outputOf(stage, 'touch forbidden')).toMatch(/Read-only file system|not permitted/);

  world.write(join(folder, '.codex/config.toml'), 'model = "theirs"\n');
  await world.nexus('rm', 'ada');
  await expect(stage.launch({ flags: ['--cwd', folder] })).rejects.toThrow(/you have not trusted/);
});

test('a side conversation is said to be off the record, and mail waits while the thread is archived', async () => {
  const stage = await createStage('tmux');
  const { world } = stage;
  await stage.launch();
  await stage.chat();
  const person = await sitAtTerminal(stage);
  await person.type('/side');
  await person.insist(['Enter'], async () => (await world.nexus('log', 'ada')).includes('A side conversation began.'));
  const sideView = /Side from|Ask a follow-up/;
  await person.sees(sideView);
  await person.press('C-c');
  await expect.poll(person.screen).not.toMatch(sideView);

  await person.type('/archive');
  await person.insist(['Enter'], async () => (await person.screen()).includes('Yes, archive'));
  await person.press('2');
  // An older TUI exits, and the agent with it.
  const stopsTakingMail = async () => (await world.show('ada')).state;
  await expect.poll(stopsTakingMail).toMatch(/waiting|offline/);
  const held = await world.dm('ada', stage.cue({ say: 'In a new thread.' }));
  await world.nexus('restart', 'ada');

  expect(await stage.outcome(held)).toMatchObject({ state: 'done', contextLost: true });
});
