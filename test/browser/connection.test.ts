import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { serveWeb } from '../support/web.js';
import { mail, Site } from './site.js';
import { button, card, field, go, gone, pair, postsOf, press, receipt, sees, turns, untilLink } from './visit.js';

const site = new Site();

/** The next posts of an action reach the server, and their answers are lost. Returns what those were. */
async function loseAnswers(page: Page, action: string, times: number) {
  const lost: number[] = [];
  await page.route(`**/api/${action}`, async (route) => {
    if (lost.length === times) return route.continue();
    lost.push((await route.fetch()).status());
    await route.abort('connectionreset');
  });
  return lost;
}

/** A tunnel to the server, as `ssh -L` is, which can be cut. */
async function openTunnel(port: number) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(port, '127.0.0.1');
    const end = () => [near, far].forEach((socket) => socket.destroy());
    for (const socket of [near, far]) sockets.add(socket.on('error', end).on('close', end));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => ((isCut = true), sockets.forEach((socket) => socket.destroy()));
  onTestFinished(() => (cut(), void server.close()));
  return { port: (server.address() as AddressInfo).port, cut, mend: () => (isCut = false) };
}

test('an approval whose answer is lost is tried again, and does not hit the next request', async () => {
  await site.start('ann', '[[ask First]] [[ask Second]]');
  const page = await site.open();
  const [lost, posts] = [await loseAnswers(page, 'allow', 1), postsOf(page)];

  await press(card(page, 'First'), 'Allow');

  await receipt(page, 'Allowed. ann has your answer.');
  await card(page, 'Second').waitFor();
  expect([lost, posts, site.approvals('ann')]).toEqual([[200], ['allow', 'allow'], [true]]);
  await site.nexus.deny('ann');
});

test('a reply that got no answer is kept over a reload, and arrives once though it is sent again', async () => {
  await site.start('bea');
  const page = await site.open();
  await go(page, 'agent=bea');
  const lost = await loseAnswers(page, 'reply', 3);
  await field(page).fill('Ship it.');
  await press(page, 'Send');
  await receipt(page, 'may or may not have arrived');

  await page.reload();
  expect(await field(page).inputValue()).toBe('Ship it.');
  await press(page, 'Send');

  await receipt(page, 'it reached bea');
  await expect.poll(() => field(page).inputValue()).toBe('');
  expect([lost, site.timesHeard('Ship it.')]).toEqual([[200, 200, 200], 1]);

  // Typed anew, the same words are another message.
  await field(page).fill('Ship it.');
  await press(page, 'Send');
  await expect.poll(() => site.timesHeard('Ship it.')).toBe(2);
});

test('a lost connection is called stale, and the page catches up from its cursor with the reply kept', async () => {
  await site.start('cy', `${mail('Which day?')} [[ask Settled at the desk]]`);
  const tunnel = await openTunnel(site.web.port);
  const link = Object.assign(new URL(await site.web.newLink()), { port: tunnel.port });
  const page = await pair(site.browser, link.href);
  await card(page, 'Settled at the desk').waitFor();
  await press(card(page, 'Which day?'), 'Reply');
  await field(page).fill('Half a th');
  const cursors: unknown[] = [];
  page.on('request', (request) => cursors.push(new URL(request.url()).searchParams.get('after')));

  tunnel.cut();
  await untilLink(page, 'Stale');
  await sees(page.getByRole('alert'), 'No connection.');
  expect([await button(page, 'Allow').isDisabled(), await button(page, 'Send').isDisabled()]).toEqual([true, true]);
  await site.nexus.deny('cy');
  await site.nexus.ask('cy', mail('Written meanwhile.'));
  tunnel.mend();

  await untilLink(page, 'Live');
  await card(page, 'Written meanwhile.').waitFor();
  await gone(card(page, 'Settled at the desk'));
  expect([...new Set(cursors)]).toEqual([expect.stringMatching(/./)]);
  await page.keyboard.type('ought.');
  await press(card(page, 'Which day?'), 'Send');
  await expect.poll(() => site.timesHeard('Half a thought.')).toBe(1);
});

test('the page returns after a restart of the server, and of the daemon', async () => {
  await site.start('dee', '[[ask Before]]');
  const page = await site.open();
  await go(page, 'agent=dee');
  await card(page, 'Before').waitFor();
  await field(page).fill('Still here.');

  await site.web.stop('SIGKILL');
  await untilLink(page, 'Stale');
  await site.nexus.approve('dee');
  site.web = await serveWeb(site.world, '--port', String(site.web.port));
  await untilLink(page, 'Live');
  await gone(card(page, 'Before'));
  await sees(turns(page), 'allowed');

  await site.world.killDaemon({ spared: true });
  await site.nexus.send('dee', '[[ask After]]');
  await press(card(page, 'After'), 'Allow');
  await expect.poll(() => site.approvals('dee')).toEqual([true, true]);
  await press(page, 'Send');
  await expect.poll(() => site.timesHeard('Still here.')).toBe(1);
});
