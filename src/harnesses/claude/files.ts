import { closeSync, existsSync, fstatSync, openSync, readSync, watch, type FSWatcher } from 'node:fs';
import { dirname, relative, sep } from 'node:path';

/** Reads the lines that are added to a file, which need not exist yet. */
export class Tail {
  constructor(
    readonly path: string,
    private offset = 0,
  ) {}

  /** The same reading position, in a file that has moved. */
  movedTo(path: string): Tail {
    return new Tail(path, this.offset);
  }

  /** The whole lines since the last call. */
  read(): string[] {
    if (!existsSync(this.path)) return [];
    const file = openSync(this.path, 'r');
    try {
      const { size } = fstatSync(file);
      this.offset = Math.min(this.offset, size);
      const buffer = Buffer.allocUnsafe(size - this.offset);
      const added = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, this.offset));
      const whole = added.lastIndexOf('\n') + 1;
      this.offset += whole;
      return added.toString('utf8', 0, whole).split('\n').slice(0, -1);
    } finally {
      closeSync(file);
    }
  }
}

/** Calls back when a file may have changed, even if its directories come later. Returns how to stop. */
export function watchFile(path: string, onChange: () => void): () => void {
  let watcher: FSWatcher;
  const watchNearest = (): void => {
    let directory = dirname(path);
    while (!existsSync(directory)) directory = dirname(directory);
    const [next = '', ...below] = relative(directory, path).split(sep);
    const descend = (): void => {
      watcher.close();
      watchNearest();
    };
    watcher = watch(directory, (_, name) => {
      if (name !== null && name !== next) return;
      if (below.length > 0) descend();
      onChange();
    }).on('error', descend);
    // It may have been made just before the watch began.
    if (below.length > 0 && existsSync(`${directory}${sep}${next}`)) descend();
  };
  watchNearest();
  return () => watcher.close();
}
