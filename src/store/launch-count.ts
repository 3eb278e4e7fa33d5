import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { paths } from '../install/home.js';
import { parseJson } from '../system/json.js';
import { refuseNewerFormat } from './format.js';
import { writeJsonFile } from './json-file.js';

const content = z.object({ byAgents: z.number() });

/** How many agents were launched by agents since a person last acted. It is stored, since any agent can restart the daemon. */
export class LaunchCount {
  readonly #path: string;
  #count: number;

  constructor(home: string) {
    this.#path = paths.launchCount(home);
    const stored = existsSync(this.#path) ? parseJson(readFileSync(this.#path, 'utf8')) : undefined;
    refuseNewerFormat(stored, this.#path);
    this.#count = content.safeParse(stored).data?.byAgents ?? 0;
  }

  get value(): number {
    return this.#count;
  }

  set(count: number): void {
    if (count !== this.#count) writeJsonFile(this.#path, { byAgents: count });
    this.#count = count;
  }
}
