// The places on the web page. They are in the URL's fragment, which a browser sends to nobody.
import { splitAddress } from './address.js';
import type { Alert } from './events.js';
import { NEXUS } from './names.js';

export type Route =
  | { to: 'home' | 'add' }
  | { to: 'pair'; pair: string }
  | { to: 'task'; task: string }
  | { to: 'agent'; agent: string; request?: string };

export function fragmentOf(route: Route): string {
  if (route.to === 'home') return '';
  const { to, ...fields } = route;
  const given = Object.entries<string>(fields).filter(([, value]) => value);
  return `#${new URLSearchParams(given).toString() || to}`;
}

export function readRoute(fragment: string): Route {
  const { pair, task, agent, request, add } = Object.fromEntries(new URLSearchParams(fragment.replace(/^#/, '')));
  if (pair) return { to: 'pair', pair };
  if (task) return { to: 'task', task };
  if (agent) return { to: 'agent', agent, request };
  return { to: add === undefined ? 'home' : 'add' };
}

export function routeOfAlert({ kind, agent, task, request }: Alert): Route {
  if (request) return { to: 'agent', agent, request: request.id };
  if (task && kind !== 'message') return { to: 'task', task };
  return splitAddress(agent).name === NEXUS ? { to: 'home' } : { to: 'agent', agent };
}
