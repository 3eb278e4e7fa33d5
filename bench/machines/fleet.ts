import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { openWay, type Way } from '../../test/support/machines.js';
import { timeCommand } from '../measure.js';
import { startNexus, type Tool } from '../tool.js';

export const ROUND_TRIP_MS = 50;
export const BY_SSH = ['ssh, with ControlMaster', 'A new ssh'];

/** A machine that the laptop dials, and can also reach as a script would. */
export class Far {
  constructor(
    readonly laptop: Tool,
    readonly tool: Tool,
    readonly way: Way,
  ) {}

  /** It ends with the laptop's world. */
  async startMaster() {
    void this.laptop.world.run('ssh', ['-M', '-N', '-S', this.#master, this.way.name]);
    for (let tries = 0; !existsSync(this.#master); tries++, await delay(20))
      if (tries === 3000) throw new Error(`No ControlMaster for ${this.way.name} came up.`);
  }

  /** `ssh box nexus …` in the two ways of BY_SSH, each timed to its exit. */
  get bySsh() {
    return [this.#master, 'none'].map(
      (socket) => (args: string[]) =>
        timeCommand(this.laptop.world, ['ssh', '-S', socket, this.way.name, 'nexus', ...args]),
    );
  }

  get #master() {
    return join(this.laptop.world.root, `master-${this.way.name}`);
  }
}

interface Fleet {
  laptop: Tool;
  /** Another Nexus, which is closed with the rest. */
  start: () => Promise<Tool>;
  /** Without the wire, nothing can delay its link. */
  link: (name: string, options: { wired: boolean }) => Promise<Far>;
}

export async function withFleet(work: (fleet: Fleet) => Promise<void>) {
  const tools: Tool[] = [];
  const start = async () => {
    const tool = await startNexus();
    tools.push(tool);
    return tool;
  };
  try {
    const laptop = await start();
    const link: Fleet['link'] = async (name, { wired }) => {
      const tool = await start();
      // So that a plain ssh finds `nexus` with no login shell.
      const way = openWay(laptop.world, tool.world, name, { style: 'ssh', wired, env: { PATH: tool.world.env.PATH! } });
      await way.add();
      if (wired) way.wire.delay(ROUND_TRIP_MS);
      return new Far(laptop, tool, way);
    };
    await work({ laptop, start, link });
  } finally {
    // The laptop first, or it would dial the others back to life.
    for (const tool of tools) await tool.close();
  }
}
