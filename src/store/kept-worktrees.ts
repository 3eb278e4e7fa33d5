import * as z from 'zod';
import { paths } from '../install/home.js';
import { keptWorktree, type KeptWorktree } from '../protocol/stored.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

const content = z.object({ kept: z.array(keptWorktree) });

/** The worktrees that have outlived their agents. */
export class KeptWorktrees {
  readonly #path: string;
  #all: KeptWorktree[] = [];

  constructor(home: string) {
    this.#path = paths.keptWorktrees(home);
    this.#all = readJsonFile(home, this.#path, content)?.kept ?? [];
  }

  get all(): readonly KeptWorktree[] {
    return this.#all;
  }

  save(kept: KeptWorktree[]): void {
    writeJsonFile(this.#path, { kept }, 2);
    this.#all = kept;
  }
}
