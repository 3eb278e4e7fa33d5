// Tasks whose authors are real vendors on another machine. Nobody there has answered a question about the repository.
import { expect, test } from 'vitest';
import { createMachine, writeProfile } from '../support/machines.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { nexusInTerminal } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import { Gate, type Reply } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor } from './rigs/rig.js';

const TEAM = `on = "box"

[work]
check = "if grep -r TODO app; then exit 1; fi"
land = "auto"
`;

test.for([
  { rig: claudeRig, harness: 'claude', mode: 'headed' },
  { rig: claudeRig, harness: 'claude', mode: 'headless' },
  { rig: codexRig, harness: 'codex', mode: 'headless' },
])('$harness, $mode, lands from another machine through a red check and a conflict', async ({ rig, harness, mode }) => {
  const world = createWorld();
  const { far, add } = createMachine(world, 'box', { style: 'ssh' });
  const model = await installVendor(far, rig);
  writeProfile(far);
  explainFailure(far, model);
  const git = await makeRepository(world);
  const args = rig === claudeRig ? ['--permission-mode', 'acceptEdits'] : ['-s', 'workspace-write'];
  const work = `harness = "${harness}"\nargs = ${JSON.stringify(args)}\n${mode === 'headless' ? 'headless = true' : ''}`;
  await commitFile(world, git, world.project, 'app/price', 'price\n');
  await commitFile(world, git, world.project, 'nexus.toml', `${TEAM}${work}\n`);
  const read: Reply = { call: rig.tools.read('app/price') };
  const write = (line: string): Reply => ({ call: rig.tools.write('app/price', `${line}\n`) });
  const submit: Reply = { call: rig.tools.nexus('task_submit', { summary: 'Done.' }) };
  const gate = new Gate();
  model.when('tax it', read, write('TODO'), submit);
  model.when('app/price:TODO', write('price with tax'), { ...submit, gate });
  model.when('has begun merging main', read, write('rounded price with tax'), submit);
  await add();
  const nexus = await world.client();

  await world.nexus('task', 'add', 'Add tax\ntax it');
  if (rig === claudeRig && mode === 'headed') {
    const [held] = await nexus.waitTasks(['t_1']);
    expect(held?.detail).toContain('"nexus attach t_1@box"');
    const attached = nexusInTerminal(world, ['attach', 't_1@box']);
    await attached.shows('❯ No, exit');
    attached.type('\x1b[B');
    await attached.shows('❯ Yes, I trust');
    attached.type('\r');
    await attached.shows('Add tax');
    await attached.hangUp();
  }
  const rest = nexus.waitTasks(['t_1']);
  expect(await Promise.race([gate.reached, rest])).not.toBeInstanceOf(Array);
  expect(await world.show('t_1@box')).toMatchObject({ mode, state: 'busy' });
  await commitFile(world, git, world.project, 'app/price', 'rounded price\n');
  gate.open();

  expect(await rest).toMatchObject([{ state: 'landed', machine: 'box', attempts: 2 }]);
  expect(await git(world.project, 'show', 'main:app/price')).toBe('rounded price with tax');
  // The repository is trusted from then on.
  model.when('sum it', { call: rig.tools.write('app/total', 'total\n') }, submit);
  await world.nexus('task', 'add', 'Show the total\nsum it');
  expect(await nexus.waitTasks(['t_2'])).toMatchObject([{ state: 'landed', machine: 'box' }]);
  await expect
    .poll(() => far.agentProcesses().then((all) => all.filter(({ args }) => args.includes(harness))))
    .toEqual([]);
});

test('a reviewer of this machine sends a far codex, headed, back once', async () => {
  const world = createWorld();
  const { far, add } = createMachine(world, 'box', { style: 'ssh' });
  const [claude, codex] = [await installVendor(world, claudeRig), await installVendor(far, codexRig)];
  writeProfile(far);
  explainFailure(world, claude);
  explainFailure(far, codex);
  const git = await makeRepository(world);
  const work = `harness = "codex"
args = ["-s", "workspace-write"]
reviewer = "claude"
reviewer-args = ${JSON.stringify(claudeRig.argv('headed'))}
`;
  await commitFile(world, git, world.project, 'app/price', 'price\n');
  await commitFile(world, git, world.project, 'nexus.toml', TEAM + work);
  const submit = { call: codexRig.tools.nexus('task_submit', { summary: 'Done.' }) };
  const verdict = (approve: boolean, comments: string) => ({
    call: claudeRig.tools.nexus('task_verdict', { approve, comments }),
  });
  codex.when('tax it', { call: codexRig.tools.write('app/tax', 'a tenth\n') }, submit);
  claude.when('+a tenth', verdict(false, 'The rate is wrong.'));
  codex.when('The rate is wrong.', { call: codexRig.tools.write('app/tax', 'a fifth\n') }, submit);
  claude.when('+a fifth', verdict(true, 'That is the rate.'));
  await add();

  await world.nexus('task', 'add', 'Add tax\ntax it');

  expect(await (await world.client()).waitTasks(['t_1'])).toMatchObject([
    { state: 'landed', machine: 'box', attempts: 1, verdict: { harness: 'claude', approved: true } },
  ]);
  expect(await git(world.project, 'show', 'main:app/tax')).toBe('a fifth');
});
