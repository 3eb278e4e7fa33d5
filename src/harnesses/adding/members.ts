// Writes the members of a stranger's archive, whatever its format. None lands outside the directory, or leads out of it.
import {
  closeSync,
  existsSync,
  linkSync,
  mkdirSync,
  openSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { DOWNLOAD_LIMITS, MIB } from '../../protocol/adding.js';

export class Members {
  readonly #root: string;
  readonly #links: { name: string; path: string; target: string }[] = [];
  #count = 0;
  #bytes = 0;
  #open?: number;

  constructor(
    root: string,
    readonly mostBytes: number,
  ) {
    this.#root = realpathSync.native(root);
  }

  directory(name: string): void {
    mkdirSync(this.#place(name), { recursive: true, mode: 0o700 });
  }

  /** Its content follows through `write`. Of its mode, only whether it is a program counts. */
  file(name: string, size: number, mode: number): void {
    this.close();
    this.checkSize((this.#bytes += size));
    this.#open = openSync(this.#place(name), 'w', mode & 0o111 ? 0o700 : 0o600);
  }

  write(piece: Uint8Array): void {
    if (this.#open !== undefined) writeFileSync(this.#open, piece);
  }

  hardLink(name: string, target: string): void {
    linkSync(this.#inside(target), this.#place(name));
  }

  symbolicLink(name: string, target: string): void {
    const path = this.#place(name);
    if (isAbsolute(target) || !this.#holds(resolve(dirname(path), target))) throw leadsOut(name);
    this.#links.push({ name, path, target });
  }

  checkSize(bytes: number): void {
    if (bytes > this.mostBytes)
      throw new Error(`it unpacks to over ${Math.round(this.mostBytes / MIB)} MiB, the limit for one of its size`);
  }

  /** Symbolic links come last, so that nothing is written through one. */
  finish(): void {
    for (const { path, target } of this.#links) symlinkSync(target, path);
    for (const { name, path } of this.#links) {
      // Links that each look harmless can lead out together. Where a broken one would lead cannot be told.
      if (!existsSync(path)) rmSync(path);
      else if (!this.#holds(realpathSync.native(path))) throw leadsOut(name);
    }
  }

  close(): void {
    if (this.#open !== undefined) closeSync(this.#open);
    this.#open = undefined;
  }

  #place(name: string): string {
    const { members } = DOWNLOAD_LIMITS;
    if (++this.#count > members) throw new Error(`it has over ${members} members, which is the limit`);
    const path = this.#inside(name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return path;
  }

  #inside(name: string): string {
    if (isAbsolute(name) || name.split('/').includes('..')) throw leadsOut(name);
    return join(this.#root, name);
  }

  #holds(path: string): boolean {
    return `${path}/`.startsWith(`${this.#root}/`);
  }
}

function leadsOut(name: string): Error {
  return new Error(`its member ${JSON.stringify(name.slice(0, 200))} leads out of its directory`);
}
