import * as z from 'zod';
import { paths } from '../install/home.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

const KEPT = 10_000;
const content = z.object({ ids: z.array(z.string()) });

/** The latest messages of the inbox that the person has marked as read. */
export class ReadMail {
  readonly #path: string;
  #ids: Set<string>;

  constructor(home: string) {
    this.#path = paths.readMail(home);
    this.#ids = new Set(readJsonFile(home, this.#path, content)?.ids);
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** Returns those that are new. */
  add(given: string[]): string[] {
    const added = [...new Set(given)].filter((id) => !this.has(id));
    if (added.length === 0) return added;
    const ids = [...this.#ids, ...added].slice(-KEPT);
    writeJsonFile(this.#path, { ids });
    this.#ids = new Set(ids);
    return added;
  }
}
