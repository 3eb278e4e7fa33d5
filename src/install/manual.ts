import { distPath } from './build.js';

/** Where a page of the manual is in this install. With no page, its folder. */
export function manualPath(page = ''): string {
  return distPath('..', 'docs', page);
}
