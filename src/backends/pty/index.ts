import type { Backend } from '../backend.js';
import { startDetached } from '../detached.js';
import { relay } from './relay.js';

/** The host owns the agent's terminal and keeps its screen; viewers dial the host. */
export const pty: Backend = {
  choosePlace: ({ size }) => ({ ...size }),
  startHost: startDetached,
  openTerminal: async (running, onViewed) => (await import('./terminal.js')).openTerminal(running, onViewed),
  attach: async (running) => (await import('./attach.js')).attach(running),
  relay,
};
