import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Nexus } from '../../src/client/index.js';
import { admit } from '../../src/daemon/callers/admit.js';
import { THE_PAGE } from '../../src/protocol/principal.js';
import { RULES } from '../../src/protocol/request-rules.js';
import { SettingsFile } from '../../src/store/settings.js';
import type { Turns } from '../../src/web/wire.js';
import { batches, hold, installStandIn, seen } from '../support/stand-in/install.js';
import { serveWeb, type Paired, type Web } from '../support/web.js';
import { World } from '../support/world.js';

const world = new World();
let nexus: Nexus;
let web: Web;
let phone: Paired;
let stream: Awaited<ReturnType<Paired['events']>>;
let agent: string;

beforeAll(async () => {
  installStandIn(world);
  nexus = await world.client();
  agent = (await world.launch('--name', 'ann', 'stand-in')).sessionId;
  web = await serveWeb(world);
  phone = await web.pair();
  stream = await phone.events();
});
afterAll(() => world.close());

const shown = () => stream.lists.agents[agent]!;
const approvals = () => seen(world, 'approval').map(({ allowed }) => allowed);

/** The request that the page shows next. */
async function onScreen(before?: string) {
  await expect.poll(() => shown().requests.some(({ id }) => id !== before)).toBe(true);
  return { agent, request: shown().requests[0]!.id };
}

async function turnEnded() {
  return (await world.until(agent, 'idle')).lastTurn!.turn;
}

/** Sends it twice at once and once more, and returns the one answer that all three get. */
async function thrice(action: string, body: object, key: string) {
  const answers = await Promise.all([phone.post(action, body, key), phone.post(action, body, key)]);
  const all = [...answers, await phone.post(action, body, key)].map(({ status, body }) => ({ status, body }));
  expect(all).toEqual([all[0], all[0], all[0]]);
  return all[0]!.body;
}

test('an approval is for the request on screen, and acts once', async () => {
  await nexus.send(agent, '[[guarded echo one]] [[guarded echo two]]');
  const first = await onScreen();
  expect(shown().requests[0]!.command).toBe('echo one');
  expect(await thrice('allow', first, 'allow-first')).toEqual({ text: 'Allowed. ann has your answer.' });
  const second = await onScreen(first.request);
  expect((await phone.post('allow', first)).status).toBe(409);
  expect((await phone.post('allow', second, 'allow-first')).status).toBe(400);
  expect((await phone.post('allow', { agent })).status).toBe(400);
  expect(approvals()).toEqual([true]);

  const twins = await Promise.all([1, 2].map(() => phone.post('deny', { ...second, reason: 'Not now.' })));
  expect(twins.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(twins.map(({ body }) => body.text)).toContain(
    'Denied. ann has your answer, and your reason follows as a message.',
  );
  await turnEnded();
  expect(approvals()).toEqual([true, false]);
  expect(
    batches(world)
      .flat()
      .filter((body) => body.includes('Not now.')),
  ).toHaveLength(1);
});

test('a question is answered, and the turn can be read without being marked as seen', async () => {
  await nexus.send(agent, '[[think Hm.]] [[question]]');
  await expect.poll(() => shown().requests[0]?.kind).toBe('question');
  const asked = await onScreen();
  expect((await phone.post('allow', asked)).status).toBe(409);
  const receipt = await thrice('answer', { ...asked, replies: ['Redis', ['lint', 'e2e']] }, 'answer-it');
  expect(receipt.text).toBe('ann has your answer: Redis, lint, e2e');
  const turn = await turnEnded();
  const { text, body } = await phone.get<Turns>(`agents/${agent}/turns`);
  expect(body.rows).toContainEqual(expect.objectContaining({ text: '{"store":"Redis","checks":["lint","e2e"]}' }));
  expect(text).not.toContain('"thinking"');
  expect((await phone.post('mark-seen', { agent, turn: turn - 1 })).status).toBe(409);
  expect((await nexus.show(agent)).lastTurn!.seen).toBe(false);
  await phone.post('mark-seen', { agent, turn });
  await expect.poll(() => shown().standing).toBe('idle');
});

test('an interrupt cuts the turn on screen and no later one, and a reply cuts none', async () => {
  const { turn } = shown();
  expect((await phone.post('interrupt', { agent, turn })).body.error?.message).toBe('It has no turn to interrupt.');
  const later = hold(world);
  await nexus.send(agent, hold(world).directive);
  await world.until(agent, 'busy');
  const reply = await thrice('reply', { agent, text: later.directive }, 'reply-later');
  expect(reply.text).toContain('ann is in a turn, and gets it next');
  expect(await thrice('interrupt', { agent, turn }, 'interrupt-it')).toEqual({ text: 'The turn of ann has ended.' });
  await expect.poll(() => stream.lists.receipts[reply.message!]?.text).toContain('is delivered to ann');

  expect((await phone.post('interrupt', { agent, turn })).body.error?.message).toContain('has ended a turn since');
  await expect(nexus.interrupt(agent, { lastTurn: turn })).rejects.toThrow('has ended a turn since');
  later.release();
  expect((await world.until(agent, 'idle')).lastTurn).toMatchObject({ turn: turn + 2, outcome: 'completed' });
  await expect.poll(() => stream.lists.receipts[reply.message!]?.text).toBe('Your message is done: it reached ann.');
});

test('a retry sends the failed message once more, and not again when that fails too', async () => {
  const { message } = (await phone.post('reply', { agent, text: '[[fail]]' })).body;
  await expect.poll(() => stream.lists.receipts[message!]?.failed).toBe(true);
  await expect.poll(shown).toMatchObject({ standing: 'failed', deadLetters: 1 });
  const { turn } = shown();
  expect((await thrice('retry', { agent, turn }, 'retry-it')).text).toBe('ann is resumed, and gets 1 message again.');
  await expect.poll(shown).toMatchObject({ turn: turn + 1, deadLetters: 1 });
  expect((await phone.post('retry', { agent, turn })).status).toBe(409);
  await expect(nexus.retry(agent, { lastTurn: turn })).rejects.toThrow('has ended a turn since');
  expect(
    batches(world)
      .flat()
      .filter((body) => body === '[[fail]]'),
  ).toHaveLength(2);
});

test('what cannot be sent is refused, with the reason', async () => {
  expect(await phone.post('reply', { agent, text: ' ' })).toMatchObject({ status: 400 });
  expect(await phone.post('reply', { agent: 'nobody', text: 'Hi.' })).toMatchObject({
    status: 404,
    body: { error: { code: 'no_such_agent' } },
  });
});

test('an agent can neither serve the page, nor pair or revoke, nor pass for the page', async () => {
  const { token } = await nexus.register('script');
  const env = { NEXUS_TOKEN: token };
  expect(await world.failure(['web', '--port', '0'], { env })).toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('Only a person') as string,
  });
  const program = await world.client(env);
  for (const ask of [() => program.devices(), () => program.pairingLink(), () => program.revokeDevice('d_1')])
    await expect(ask()).rejects.toMatchObject({ code: 'forbidden' });
  const posing = await world.client(env);
  posing.calls.caller.as = 'web';
  await expect(posing.checkDevice(phone.token)).rejects.toMatchObject({ code: 'forbidden' });
});

test('the daemon refuses the page all but what it needs', async () => {
  const admitted = Object.entries(RULES).flatMap(([method, rule]) => {
    try {
      admit(THE_PAGE, rule, new SettingsFile(world.nexusHome));
      return method;
    } catch {
      return [];
    }
  });
  expect(admitted.sort()).toEqual(
    [
      'hello ping claimWebServer pairDevice checkDevice',
      'events latestCursor members show log messages unread board task diff checkouts',
      'answer send interrupt retry markSeen markRead addTask retryTask land',
    ]
      .flatMap((names) => names.split(' '))
      .sort(),
  );
  const page = await world.client();
  page.calls.caller.as = 'web';
  const cwd = world.project;
  const refused = [
    () => page.launch({ harness: 'stand-in', cwd }),
    () => page.register('other'),
    () => page.stop(agent),
    () => page.remove(agent),
    () => page.broadcast('Hi.'),
    () => page.addMachine('box', { command: ['true'] }),
    () => page.calls.call('shutdown', {}),
    () => page.pairingLink(),
    () => page.devices(),
    () => page.revokeDevice('d_1'),
    () => page.approve(agent),
    () => page.reply('Hi.'),
    () => page.send(agent, 'Later.', { at: new Date(Date.now() + 60_000) }),
    () => page.messages(),
    () => page.diff('ann'),
    () => page.land(['t_1']),
    () => page.land(['ann'], { commit: 'abcd' }),
    () => page.addTask('Do it.', { cwd }),
    () => page.addTask('Do it.', { cwd, check: 'true' }),
    () => page.retryTask('t_1', { harness: 'stand-in' }),
  ];
  for (const ask of refused) await expect(ask(), String(ask)).rejects.toThrow('The web page may not');
  await expect(page.addTask('Do it.', { cwd, on: 'local' })).rejects.toThrow('the machine');
});

test('a repeat acts once across restarts of the server and of the daemon', async () => {
  const sent = { agent, text: '[[ask One]] [[ask Two]]' };
  const { message } = (await phone.post('reply', sent, 'reply-once')).body;
  const first = await onScreen();
  await phone.post('allow', first, 'allow-once');
  const second = await onScreen(first.request);
  const before = approvals();
  await web.stop('SIGKILL');
  await world.killDaemon();
  web = await serveWeb(world, '--port', String(web.port));

  expect((await phone.post('reply', sent, 'reply-once')).body.message).toBe(message);
  expect((await phone.post('allow', first, 'allow-once')).status).toBe(409);
  expect(approvals()).toEqual(before);
  expect((await phone.post('allow', second)).status).toBe(200);
  await turnEnded();
  expect(
    batches(world)
      .flat()
      .filter((body) => body === sent.text),
  ).toHaveLength(1);
});
