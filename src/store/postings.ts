// One file for each author that another machine has put here.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateDirectory, paths } from '../install/home.js';
import { storedPosting, type Posting } from '../protocol/posting.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

/** One that is damaged is set aside. */
export function readPostings(home: string): Posting[] {
  const directory = paths.postings(home);
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => readJsonFile(home, join(directory, name), storedPosting, 'posting-') ?? []);
}

export function writePosting(home: string, posting: Posting): void {
  const directory = makePrivateDirectory(paths.postings(home));
  writeJsonFile(join(directory, `${posting.id}.json`), posting);
}

export function removePosting(home: string, id: string): void {
  rmSync(join(paths.postings(home), `${id}.json`), { force: true });
}
