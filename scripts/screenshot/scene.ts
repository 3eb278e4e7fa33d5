// What happens in the picture: ada fixes a bug and bea reviews it, while cy asks for approval and dot writes.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../test/support/world.js';
import { Gate, type ScriptedModel } from '../../test/vendors/models/scripted-model.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { hermesRig } from '../../test/vendors/rigs/hermes.js';
import { opencodeRig } from '../../test/vendors/rigs/opencode.js';
import type { Rig } from '../../test/vendors/rigs/rig.js';
import { untilShown } from './until.js';

export const CAST = [
  { name: 'ada', role: 'author', rig: claudeRig },
  { name: 'bea', role: 'reviewer', rig: codexRig },
  { name: 'cy', role: 'release', rig: opencodeRig },
  { name: 'dot', role: 'tests', rig: hermesRig },
] as const;
export type Name = (typeof CAST)[number]['name'];

/** The picture is taken once all of these are on screen. */
export const ENDINGS = ['ready to merge', 'I told ada', 'Asks for approval', '1 waiting · 2 done · 1 busy'];

/** Codex leaves the full path out of its status line, and OpenCode asks before a push. */
export function adjustSettings(world: World): void {
  const edit = (rig: Rig, change: (text: string) => string): void => {
    for (const file of rig.settingsFiles(world)) writeFileSync(file, change(readFileSync(file, 'utf8')));
  };
  edit(codexRig, (text) => `${text}\n[tui]\nstatus_line = ["model-with-reasoning"]\n`);
  edit(opencodeRig, (text) => text.replace('install *', 'git push *'));
}

export async function play(world: World, models: Record<Name, ScriptedModel>): Promise<void> {
  world.write(join(world.project, 'cart.js'), 'export const total = (net, tax) => Math.round(net * (1 + tax));\n');
  world.write(join(world.project, 'checkout-tests.sh'), 'exec sleep 600\n');
  // Holds bea's answer back, or it might cut ada's turn.
  const asked = new Gate();
  const question = 'cart.js now rounds after tax. Can you check it?';
  const answer = 'Looks right: it rounds once, at the end.';
  models.ada.when(
    'Have bea review',
    { call: claudeRig.tools.dm('headed', { to: 'bea', message: question }) },
    { say: 'I have asked bea for a review.' },
  );
  models.bea.when(
    question,
    { call: codexRig.tools.shell('cat cart.js') },
    { gate: asked, call: codexRig.tools.dm('headed', { to: 'ada', message: answer }) },
    {
      say: 'cart.js is right.\n\n- `total` adds the tax first.\n- It rounds once, so no cent is lost on the way.\n\nI told ada that it looks right.',
    },
  );
  models.ada.when(answer, { say: 'bea agrees, so the fix is ready to merge.' });
  models.cy.when(
    'Prepare release',
    { call: opencodeRig.tools.shell('echo 2.4.0 > VERSION') },
    {
      say: 'The version is set. Next I will push the branch.',
      call: opencodeRig.tools.shell('git push origin release-2.4'),
    },
  );
  models.dot.when('checkout tests', { call: hermesRig.tools.shell('sh checkout-tests.sh') });

  await world.dm('cy', 'Prepare release 2.4.');
  await world.dm('dot', 'Run the checkout tests.');
  await world.until('cy', 'waiting');
  await world.dm('dot', 'Then run the search tests.', '--timing', 'yield_turn');
  await world.press('ada', 'Have bea review the cart fix.');
  await untilShown(() => world.screen('ada'), ['Have bea review']);
  await world.press('ada', 'Enter');
  await asked.reached;
  await world.until('ada', 'idle');
  asked.open();
}
