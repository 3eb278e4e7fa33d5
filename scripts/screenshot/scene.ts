// Where the picture begins: one task has landed and one waits for review, while others are at every stage before.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskState } from '../../src/protocol/task.js';
import { makeRepository } from '../../test/support/repository.js';
import type { World } from '../../test/support/world.js';
import { Gate, type Reply, type ScriptedModel } from '../../test/vendors/models/scripted-model.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { untilShown } from './until.js';

export const RIGS = { claude: claudeRig, codex: codexRig };
export type Harness = keyof typeof RIGS;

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
/** It runs for as long as the file `hold` is in HOME. */
const CHECK = `echo '✓ cart (4 tests)'
echo '✓ health (1 test)'
while test -e ~/hold; do sleep 0.2; done
`;
const FILES = {
  'cart.js': CART,
  'test.sh': CHECK,
  'package.json': JSON.stringify({ scripts: { test: 'sh test.sh' } }),
  '.npmrc': 'loglevel=silent\n',
  'nexus.toml':
    '[work]\nharness = "claude"\nargs = ["--permission-mode", "acceptEdits"]\ncheck = "npm test"\nparallel = 5\n',
};

/** What moves the scene on. */
interface Cues {
  passCheck(this: void): void;
  submitOrders(this: void): void;
}

export async function setScene(world: World, models: Record<Harness, ScriptedModel>): Promise<Cues> {
  const cwd = world.project;
  for (const [name, text] of Object.entries(FILES)) world.write(join(cwd, name), text);
  await makeRepository(world);
  const nexus = await world.client();
  const holdChecks = (): string => world.write('home/hold', '');
  const write = (path: string, text: string): Reply => ({ call: codexRig.tools.write(path, text) });
  const submit = (summary: string): Reply => ({ call: codexRig.tools.nexus('task_submit', { summary }) });
  const add = async (harness: Harness, text: string, state: TaskState, ...steps: Reply[]): Promise<string> => {
    models[harness].when(text, ...steps);
    const { id } = await nexus.addTask(text, { cwd, harness: harness === 'claude' ? undefined : harness });
    await untilShown(async () => JSON.stringify(await nexus.task(id)), [new RegExp(`"state":"${state}"`)]);
    return id;
  };

  const health = await add(
    'codex',
    'Add a health endpoint',
    'review',
    write('health.js', "export const health = () => 'ok';"),
    submit('It answers "ok".'),
  );
  await nexus.land([health]);
  const rounding = await add(
    'codex',
    'Round the cart total after tax',
    'review',
    write('cart.js', FIXED_CART),
    submit('The total is rounded once, so no cent is lost.'),
  );
  const hold = holdChecks();
  await add(
    'codex',
    'Search products by name',
    'checking',
    write('search.js', 'export const search = (all, name) => all.filter((one) => one.name.includes(name));'),
    submit('It matches any part of a name.'),
  );
  const gates = { coupons: new Gate(), orders: new Gate() };
  const coupons = await add(
    'claude',
    'Accept coupon codes at checkout',
    'working',
    { say: 'I will see how the total is made.', call: claudeRig.tools.read('cart.js') },
    { say: 'A coupon has to come off before tax.', call: claudeRig.tools.write('coupon.js', COUPON) },
    { gate: gates.coupons },
  );
  await add('codex', 'Export orders as CSV', 'working', write('export.js', EXPORT), {
    gate: gates.orders,
    ...submit('Each order becomes one row.'),
  });
  const invoice = 'Show the tax on the invoice';
  models.claude.when(invoice, { gate: new Gate() });
  await nexus.addTask(invoice, { cwd, after: [rounding] });
  await nexus.addTask('Show the saving on the receipt', { cwd, after: [coupons] });
  await Promise.all(Object.values(gates).map(({ reached }) => reached));
  return {
    passCheck: () => rmSync(hold),
    submitOrders: () => {
      holdChecks();
      gates.orders.open();
    },
  };
}
