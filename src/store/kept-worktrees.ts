import { existsSync, readFileSync, renameSync } from 'node:fs';
import * as z from 'zod';
import { paths } from '../install/home.js';
import { keptWorktree, type KeptWorktree } from '../protocol/stored.js';
import { parseJson } from '../system/json.js';
import { damagedPath } from './damaged.js';
import { replaceFile } from './durable.js';
import { HEADER, refuseNewerFormat } from './format.js';

const content = z.object({ kept: z.array(keptWorktree) });

/** The worktrees that have outlived their agents. */
export class KeptWorktrees {
  readonly #path: string;
  #all: KeptWorktree[] = [];

  constructor(home: string) {
    this.#path = paths.keptWorktrees(home);
    if (!existsSync(this.#path)) return;
    const stored = parseJson(readFileSync(this.#path, 'utf8'));
    refuseNewerFormat(stored, this.#path);
    const { data } = content.safeParse(stored);
    if (data) this.#all = data.kept;
    else renameSync(this.#path, damagedPath(home, 'worktrees.json'));
  }

  get all(): readonly KeptWorktree[] {
    return this.#all;
  }

  save(kept: KeptWorktree[]): void {
    replaceFile(this.#path, [`${JSON.stringify({ ...HEADER, kept }, null, 2)}\n`]);
    this.#all = kept;
  }
}
