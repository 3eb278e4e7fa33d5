// What happens in the picture: one task has landed and one waits for review, while others are at every stage before.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Nexus } from '../../src/client/index.js';
import type { Task, TaskState } from '../../src/protocol/task.js';
import { makeRepository } from '../../test/support/repository.js';
import type { World } from '../../test/support/world.js';
import { Gate, type ScriptedModel, type Step, type ToolUse } from '../../test/vendors/models/scripted-model.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { untilShown } from './until.js';

export const RIGS = { claude: claudeRig, codex: codexRig };
export type Harness = keyof typeof RIGS;

/** The picture is taken once all of these are on screen. */
export const ENDINGS = ['1 in review · 1 stuck · 1 checking · 2 working · 1 queued', 'Math.round(net * (1 + tax))'];

export const CART = `export function total(items, tax) {
  const prices = items.map((item) => item.price);
  return sum(prices.map((p) => Math.round(p * (1 + tax))));
}
`;
export const FIXED_CART = `export function total(items, tax) {
  const prices = items.map((item) => item.price);
  const net = sum(prices);
  return Math.round(net * (1 + tax));
}
`;
export const CART_TEST = `test('rounds once', () => {
  expect(total([{ price: 5 }, { price: 5 }], 0.1)).toBe(11);
});
`;
const COUPON = `const COUPONS = {
  SPRING: { off: 0.1 },
  WELCOME: { off: 0.2 },
};

export function discounted(net, code) {
  const coupon = COUPONS[code.toUpperCase()];
  if (!coupon) throw new Error('No such coupon');
  return net * (1 - coupon.off);
}
`;
const EXPORT = "export const row = ({ id, total }) => [id, total].join(',');";
/** The check of the search task never ends. */
const FILES = {
  'cart.js': CART,
  'package.json': JSON.stringify({ scripts: { test: 'test ! -e search.js || sleep 600' } }),
  'nexus.toml':
    '[work]\nharness = "claude"\nargs = ["--permission-mode", "acceptEdits"]\ncheck = "npm test"\nparallel = 5\n',
};

export async function prepare(world: World): Promise<void> {
  for (const [name, text] of Object.entries(FILES)) world.write(join(world.project, name), text);
  await makeRepository(world);
  // Codex leaves the full path out of its status line.
  for (const file of codexRig.settingsFiles(world)) {
    writeFileSync(file, `${readFileSync(file, 'utf8')}\n[tui]\nstatus_line = ["model-with-reasoning"]\n`);
  }
}

/** Returns the two tasks whose authors are in the picture. */
export async function play(nexus: Nexus, cwd: string, models: Record<Harness, ScriptedModel>): Promise<Task[]> {
  const tool = (harness: Harness, name: string, input: ToolUse['input']): { call: ToolUse } => ({
    call: harness === 'claude' ? { name: `mcp__nexus__${name}`, input } : { namespace: 'mcp__nexus', name, input },
  });
  const write = (path: string, text: string): { call: ToolUse } => ({ call: codexRig.tools.write(path, text) });
  const add = async (harness: Harness, text: string, state: TaskState, ...steps: Step[]): Promise<Task> => {
    models[harness].when(text, ...steps);
    const { id } = await nexus.addTask(text, { cwd, harness: harness === 'claude' ? undefined : harness });
    await untilShown(async () => JSON.stringify(await nexus.task(id)), [`"state":"${state}"`]);
    return nexus.task(id);
  };

  const first = await add(
    'codex',
    'Add a health endpoint',
    'review',
    write('health.js', "export const health = () => 'ok';"),
    tool('codex', 'task_submit', { summary: 'It answers "ok".' }),
  );
  await nexus.land([first.id]);
  await add(
    'codex',
    'Round the cart total after tax',
    'review',
    write('cart.js', FIXED_CART),
    write('test/cart.test.js', CART_TEST),
    tool('codex', 'task_submit', { summary: 'The total is rounded once, so no cent is lost.' }),
  );
  await add(
    'claude',
    'Move payments to the new API',
    'stuck',
    tool('claude', 'task_blocked', { reason: 'The sandbox key has expired.' }),
  );
  await add(
    'codex',
    'Search products by name',
    'checking',
    write('search.js', 'export const search = (all, name) => all.filter((one) => one.name.includes(name));'),
    tool('codex', 'task_submit', { summary: 'It matches any part of a name.' }),
  );
  const gates = [new Gate(), new Gate()] as const;
  const coupons = await add(
    'claude',
    'Accept coupon codes at checkout',
    'working',
    { say: 'I will see how the total is made.', call: claudeRig.tools.read('cart.js') },
    { say: 'A coupon has to come off before tax.', call: claudeRig.tools.write('coupon.js', COUPON) },
    { gate: gates[0] },
  );
  const orders = await add(
    'codex',
    'Export orders as CSV',
    'working',
    { say: 'Each order becomes one row.', ...write('export.js', EXPORT) },
    { gate: gates[1] },
  );
  await nexus.addTask('Show the saving on the receipt', { cwd, after: [coupons.id] });
  await Promise.all(gates.map(({ reached }) => reached));
  return Promise.all([coupons, orders].map(({ id }) => nexus.task(id)));
}
