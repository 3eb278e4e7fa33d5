import type { Download } from '../protocol/adding.js';
import { shellWord } from '../system/shell-word.js';

export type Package = Extract<Download, { package: string }>;

export function specOf({ kind, package: name, version }: Package): string {
  return `${name}${kind === 'npm' ? '@' : '=='}${version}`;
}

export function describeDownload(download: Download): string {
  if (download.kind === 'archive')
    return `${download.url} (${download.sha256 ? `sha256 ${download.sha256}` : 'no sha256, so it cannot be checked'})`;
  const from = download.kind === 'npm' ? 'npm, from the registry' : 'uv, from the index';
  return `${specOf(download)} and its dependencies, with ${from} that it is set to use`;
}

export function installCommand(download: Download): string[] {
  if (download.kind === 'archive') return [];
  return [`${download.kind === 'npm' ? 'npm install -g' : 'uv tool install'} ${typed([specOf(download)])}`];
}

/** As a person would type them, so that it shows where each word ends. */
export function typed(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word))).join(' ');
}
