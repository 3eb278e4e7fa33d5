import { dirname } from 'node:path';
import { watch } from 'chokidar';
import { paths } from '../install/home.js';

// Editors save in several steps, and only the last state counts.
const SETTLE_MS = 60;

/** Calls back when the manifests or settings may have changed, or the home has been deleted. */
export function watchHome(home: string, onChange: () => void, onFault: (error: unknown) => void): void {
  // A watch on the manifest directory itself would go deaf once that was deleted and created again.
  const watched = [home, paths.manifests(home), paths.settings(home)];
  const ignored = (path: string): boolean => !watched.includes(path) && dirname(path) !== paths.manifests(home);
  let timer: NodeJS.Timeout | undefined;
  const changed = (): void => {
    clearTimeout(timer);
    timer = setTimeout(onChange, SETTLE_MS);
  };
  watch(home, { depth: 1, ignored, ignoreInitial: true })
    .on('all', changed)
    .on('raw', changed)
    .on('ready', changed)
    .on('error', onFault);
}
