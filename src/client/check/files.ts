import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { distPath } from '../../install/build.js';
import { fillIn, placeholdersIn } from '../../protocol/placeholders.js';
import type { Found } from './finding.js';

const BEFORE_PATH = /^(--?[\w-]+=)?(@|file:\/\/)?/;

/** Looks for the files that these words of a manifest name. Those of a run, such as {mcp_config}, do not exist yet. */
export function findFiles(manifestFile: string, words: string[]): Found[] {
  const assets = distPath('runtime');
  const named = new Set(words.map((word) => fillIn(word, { assets }).replace(BEFORE_PATH, '')));
  const paths = [...named].filter((path) => /^\.{0,2}\/[^\n]+$/.test(path) && placeholdersIn(path).length === 0);
  return paths.map((path) => {
    if (path.startsWith('.'))
      return ['file', 'unknown', `${path} depends on where it is launched. Write {here}/ for the manifest's folder.`];
    if (existsSync(path)) return ['file', 'seen', `${path} exists.`];
    const isOwn = [assets, dirname(manifestFile)].some((directory) => path.startsWith(directory + sep));
    return isOwn
      ? ['file', 'failed', `${path} does not exist. Put it there, or fix the manifest.`]
      : ['file', 'unknown', `${path} does not exist. That is a fault unless the program makes it.`];
  });
}
