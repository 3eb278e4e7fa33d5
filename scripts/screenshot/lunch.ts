// What the web page shows in its picture: the real Claude Code and Codex, left alone over lunch.
import { join } from 'node:path';
import type { Nexus } from '../../src/client/index.js';
import { makeRepository } from '../../test/support/repository.js';
import type { World } from '../../test/support/world.js';
import { Gate, type ScriptedModel, type Step } from '../../test/vendors/models/scripted-model.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { CART, CART_TEST, FIXED_CART, type Harness } from './scene.js';

const FINDINGS = `The checkout test fails **one run in ten**, for two reasons:

1. \`createOrder\` returns before the row is written.
2. The tests share one cart.

\`\`\`js
await db.commit();
return order;
\`\`\`

I have mended the first. Shall I give each test its own cart?`;

const QUESTION = {
  question: 'Where shall carts be kept?',
  header: 'Store',
  multiSelect: false,
  options: [
    { label: 'Postgres', description: 'Already deployed' },
    { label: 'Redis', description: 'Faster, but one more service' },
  ],
};

export async function leaveForLunch(world: World, nexus: Nexus, models: Record<Harness, ScriptedModel>): Promise<void> {
  const cwd = world.project;
  world.write(join(cwd, 'cart.js'), CART);
  world.write(join(cwd, 'package.json'), JSON.stringify({ scripts: { test: 'node --check cart.js' } }));
  world.write(join(cwd, 'nexus.toml'), '[work]\nharness = "codex"\ncheck = "npm test"\n');
  await makeRepository(world);
  const start = async (name: string, harness: Harness, text: string, ...steps: Step[]): Promise<void> => {
    models[harness].when(text, ...steps);
    await nexus.launch({ name, harness, cwd });
    await nexus.send(name, text);
  };

  const migrate = claudeRig.tools.shell('npx prisma migrate deploy');
  await start('ada', 'claude', 'Apply the migration.', { say: 'It is ready to apply.', call: migrate });
  await nexus.wait('ada', { until: 'waiting' });
  await start('bea', 'claude', 'Keep carts over a restart.', {
    call: { name: 'AskUserQuestion', input: { questions: [QUESTION] } },
  });
  await nexus.wait('bea', { until: 'waiting' });
  const look = { call: claudeRig.tools.read('cart.js') };
  await start('cy', 'claude', 'Why is the checkout test flaky?', look, { say: FINDINGS });
  await nexus.wait('cy');
  const gate = new Gate();
  await start('dev', 'codex', 'Export orders as CSV.', { gate });
  await gate.reached;

  const title = 'Round the cart total after tax';
  const summary = 'The total is rounded once, so no cent is lost.';
  models.codex.when(
    title,
    { call: codexRig.tools.write('cart.js', FIXED_CART) },
    { call: codexRig.tools.write('test/cart.test.js', CART_TEST) },
    { call: { namespace: 'mcp__nexus', name: 'task_submit', input: { summary } } },
  );
  await nexus.waitTasks([(await nexus.addTask(title, { cwd })).id]);
}
