import { expect, test } from 'vitest';
import { batches, seen, worldWith } from '../support/stand-in/install.js';

async function asking(body: string) {
  const world = await worldWith('ada');
  await world.dm('ada', body);
  const { requests } = await world.until('ada', 'waiting');
  const said = async () => (await world.until('ada', 'idle')).lastTurn?.summary;
  return { world, request: requests[0]!, said };
}

test('a question shows with its options, in show and in the JSON', async () => {
  const { world, request } = await asking('[[question]]');
  expect(request).toMatchObject({
    kind: 'question',
    questions: [
      { text: 'Which store?', options: [{ label: 'Redis' }, { label: 'Postgres' }], multiple: false, free: true },
      { text: 'Which checks?', multiple: true, free: false },
    ],
  });
  expect(await world.nexus('show', 'ada')).toMatch(/Which store\?\n +1\. Redis\n +2\. Postgres[^]*nexus answer ada/);
});

test.each([
  { args: ['2', '1,3'], reply: { store: 'Postgres', checks: ['lint', 'e2e'] } },
  { args: ['red', 'UNIT'], reply: { store: 'Redis', checks: ['unit'] } },
  { args: ['-', '2', '-m', '--a file'], reply: { store_other: '--a file', checks: ['unit'] } },
])('answer $args', async ({ args, reply }) => {
  const { world, said } = await asking('[[question]]');
  expect(await world.nexus('answer', 'ada', ...args)).toContain('Answered ada: Which store?');
  expect(JSON.parse((await said())!)).toEqual(reply);
});

test('a wrong or partial answer is refused with the options, and the question stays open', async () => {
  const { world, request, said } = await asking('[[question]]');
  const refusals = {
    'It asks 2 questions, and you gave 1 answer': ['answer', 'ada', '1'],
    'There is no option "7"': ['answer', 'ada', '7', '1'],
    'just one option': ['answer', 'ada', '1,2', '1'],
    'only its own options': ['answer', 'ada', '1', '-m', 'none'],
    'has a question open': ['approve', 'ada'],
  };
  for (const [why, args] of Object.entries(refusals)) expect((await world.failure(args)).message).toContain(why);
  expect((await world.show('ada')).requests).toEqual([request]);
  expect(await world.nexus('deny', 'ada')).toContain('Dismissed');
  expect(await said()).toBe('decline');
});

test('a plan shows whole, and approve takes it', async () => {
  const { world, request, said } = await asking('[[propose 300]]');
  expect(request.kind).toBe('plan');
  expect((await world.nexus('show', 'ada')).match(/Step \d+\./g)).toHaveLength(300);
  expect((await world.failure(['answer', 'ada', '1'])).message).toContain('nexus approve ada');
  expect(await world.nexus('approve', 'ada')).toBe('Approved the plan of ada.');
  expect(await said()).toBe('allowed');
});

test('a reason follows as a message where the harness has no place for it', async () => {
  const { world, said } = await asking('[[ask git push]]');
  expect(await world.nexus('deny', 'ada', '-m', 'Not on a Friday.')).toMatch(/^Denied for ada: git push\n.*follows/);
  await said();
  expect(batches(world).at(-1)).toEqual(['I denied your request (git push). The reason: Not on a Friday.']);
});

test('a wait that is under way outlasts the reason that follows a denial', async () => {
  const { world } = await asking('[[ask git push]]');
  const nexus = await world.client();
  const waited = nexus.wait('ada');
  await nexus.deny('ada', undefined, { reason: 'Not on a Friday.' });
  await waited;
  expect(batches(world).flat().at(-1)).toContain('Not on a Friday.');
});

test('--always takes only a grant that ends with the conversation', async () => {
  const { world, said } = await asking('[[ask for good]] [[ask grant this]]');
  expect(await world.failure(['approve', 'ada', '--always'])).toMatchObject({ code: 'not_possible' });
  await world.nexus('approve', 'ada');
  await expect.poll(async () => (await world.show('ada')).requests[0]?.always).toContain('for this session');
  await world.nexus('approve', 'ada', '--always');
  await said();
  expect(seen(world, 'approval').map(({ option }) => option)).toEqual(['allow_once!', 'allow_always!']);
});

test('an agent cannot answer its own question', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', '[[shell nexus answer ada 1]]');
  expect(JSON.stringify(await world.rows('ada'))).toContain('its own request');
});

test('a request cannot turn its own text around on the screen', async () => {
  const { world } = await asking('[[ask safe\u202e;rm]]');
  expect(await world.nexus('show', 'ada')).not.toContain('\u202e');
});
