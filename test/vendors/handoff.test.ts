import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import type { ScriptedModel } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { hermesRig } from './rigs/hermes.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor, type Rig } from './rigs/rig.js';

const RIGS = [claudeRig, codexRig, opencodeRig, hermesRig];

test('one piece of work goes round four TUIs and home at a limit, and each model is told what came before', async () => {
  const world = createWorld();
  const models = new Map<Rig, ScriptedModel>();
  for (const rig of RIGS) models.set(rig, await installVendor(world, rig));
  explainFailure(world, ...models.values());
  const { sessionId } = await world.launch(
    '--name',
    'ada',
    '--tmux',
    '--detach',
    'claude',
    ...claudeRig.argv('headed'),
  );
  const told: string[] = [];
  const expectTold = (rig: Rig) => {
    const { messages } = models.get(rig)!.requests.at(-1)!;
    const briefs = messages.filter(({ text }) => text.includes('Below is HISTORY'));
    expect(
      briefs.map(({ role }) => role),
      rig.harness,
    ).toEqual(['user']);
    for (const fact of told) expect(briefs[0]!.text, rig.harness).toContain(fact);
  };

  for (const rig of RIGS) {
    const { harness, tools } = rig;
    if (rig !== claudeRig) {
      const asked = [...models.values()]
        .filter((model) => model !== models.get(rig))
        .map(({ requests }) => requests.length);
      await world.nexus('handoff', 'ada', harness, '--', ...rig.argv('headed'));
      expect(await world.until('ada', 'idle')).toMatchObject({ sessionId, harness, cwd: world.project });
      expectTold(rig);
      expect(
        [...models.values()].filter((model) => model !== models.get(rig)).map(({ requests }) => requests.length),
      ).toEqual(asked);
    }
    const [request, answer, file] = [`Add the ${harness} verse`, `Wrote ${harness}'s lines.`, `${harness}.txt`];
    const calls = [...tools.plan([`Rhyme like ${harness}`]), tools.write(join(world.project, file), 'la la')];
    models.get(rig)!.when(request, ...calls.map((call) => ({ call })), { say: answer });
    const { id } = await world.dm('ada', request);
    const approveAll = async () => {
      if ((await world.show('ada')).approvals.length > 0) await world.attempt(['approve', 'ada']);
      return (await world.message(id)).state;
    };
    await expect.poll(approveAll, { interval: 300 }).toBe('done');
    expect(readFileSync(join(world.project, file), 'utf8')).toContain('la la');
    // Only the last plan is told.
    told.splice(0, told.length, ...told.filter((fact) => !fact.startsWith('Rhyme')), `Rhyme like ${harness}`);
    told.push(`from your user: "${request}"`, `your answer: "${answer}"`, file);
  }

  await world.nexus('set', 'ada', '--on-limit', 'claude');
  models.get(hermesRig)!.when('Sing it all', { fail: 'limit' });
  const readBack = claudeRig.tools.nexus('read_log', { agent: 'ada', turns: 1, through: 1 });
  models.get(claudeRig)!.when('Sing it all', { call: readBack });
  // The answer follows only if the tool has brought the first request back.
  models.get(claudeRig)!.when('Add the claude verse', { say: 'Sung.' });

  expect(await world.ask('ada', 'Sing it all')).toBe('Sung.');
  expectTold(claudeRig);
  const read = models
    .get(claudeRig)!
    .requests.at(-1)!
    .messages.findLast(({ role }) => role === 'tool')!.text;
  expect(read).toContain("Wrote claude's lines.");
  expect(read).not.toContain('codex verse');
  const home = await world.until('ada', 'idle');
  expect(home).toMatchObject({ sessionId, harness: 'claude', backend: 'tmux', deadLetters: 0 });
  expect(world.descriptor(home).argv).toEqual(claudeRig.argv('headed'));
}, 300_000);
