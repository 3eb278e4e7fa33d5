import { randomUUID } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import type { Nexus } from '../../src/client/index.js';
import { HUMAN } from '../../src/protocol/names.js';
import { openBrowser } from '../support/browser.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { batches, installStandIn, seen } from '../support/stand-in/install.js';
import { serveWeb, type Web } from '../support/web.js';
import { World } from '../support/world.js';
import { pair } from './visit.js';

const CHECK = 'cat note; test ! -e red';

/** A daemon, its web server and a browser, for all the tests of a file. The project's tasks go to the stand-in. */
export class Site {
  readonly world = new World();
  nexus!: Nexus;
  web!: Web;
  browser!: Browser;
  git!: (...args: string[]) => Promise<string>;
  readonly #ids = new Map<string, string>();

  constructor(...browserArgs: string[]) {
    const { world } = this;
    beforeAll(async () => {
      this.browser = await openBrowser(...browserArgs);
      installStandIn(world);
      const git = await makeRepository(world);
      await commitFile(world, git, world.project, 'note', 'All is well.\n');
      await commitFile(world, git, world.project, 'nexus.toml', `[work]\nharness = "stand-in"\ncheck = "${CHECK}"\n`);
      this.git = (...args) => git(world.project, ...args);
      this.nexus = await world.client();
      this.web = await serveWeb(world);
    });
    afterAll(async () => {
      await this.browser?.close();
      await world.close();
    });
  }

  /** A new device, live on the first screen. */
  async open(device?: Parameters<typeof pair>[2]) {
    return pair(this.browser, await this.web.newLink(), device);
  }

  /** Starts a stand-in, and gives it something to do. */
  async start(name: string, script?: string) {
    const { sessionId } = await this.nexus.launch({ name, harness: 'stand-in', cwd: this.world.project });
    this.#ids.set(name, sessionId);
    if (script) await this.nexus.send(name, script);
  }

  /** A directive by which a stand-in sends these ACP updates and requests. */
  frames(...frames: object[]) {
    return `[[frames ${this.world.write(`${randomUUID()}.json`, JSON.stringify(frames))}]]`;
  }

  addTask(text: string) {
    return this.nexus.addTask(text, { cwd: this.world.project });
  }

  /** What one stand-in was told of its requests. */
  approvals(name: string) {
    return seen(this.world, 'approval').flatMap(({ agent, allowed }) =>
      agent === this.#ids.get(name) ? [allowed] : [],
    );
  }

  /** How many of the messages that reached any stand-in hold this text. */
  timesHeard(text: string) {
    return batches(this.world)
      .flat()
      .filter((body) => body.includes(text)).length;
  }
}

/** A directive by which a stand-in writes to the person. */
export const mail = (message: string) => `[[mcp dm ${JSON.stringify({ to: HUMAN, message })}]]`;

export const permission = (toolCall: object) => ({
  method: 'session/request_permission',
  toolCall: { toolCallId: randomUUID(), ...toolCall },
  options: ['allow_once', 'reject_once'].map((kind) => ({ optionId: kind, kind, name: kind })),
});

export const saying = (text: string) => ({
  sessionUpdate: 'agent_message_chunk',
  messageId: randomUUID(),
  content: { type: 'text', text },
});
