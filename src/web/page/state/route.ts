import { signal } from '@preact/signals';
import { fragmentOf, readRoute, type Route } from '../../../protocol/web-routes.js';
import { clearDone } from './actions.js';

export const route = signal(readRoute(location.hash));

export function followRoute(): void {
  history.scrollRestoration = 'manual';
  addEventListener('hashchange', () => {
    clearDone();
    route.value = readRoute(location.hash);
  });
}

export function hrefOf(to: Route): string {
  return fragmentOf(to) || '#';
}

/** In place of the present entry of the history, which may hold a pairing code. */
export function replaceRoute(to: Route): void {
  history.replaceState(null, '', `/${fragmentOf(to)}`);
  route.value = to;
}
