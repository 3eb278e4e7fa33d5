import type { Backend } from '../backend.js';
import { lastAttended } from './attention.js';
import { TmuxDisplay } from './display.js';
import { relabel } from './names.js';
import { closePane, keepPane } from './pane.js';
import { choosePlace, tmuxPlace } from './place.js';
import { hasLostServer, wasPaneClosed } from './regroup.js';

/** Each host is the process of a pane in the user's own tmux server. */
export const tmux: Backend = {
  choosePlace,
  startHost: async (request) => (await import('./start.js')).startHost(request),
  reopenParked: async (request) => (await import('./start.js')).reopenParked(request),
  hasLostServer,
  wasPaneClosed,
  relabel,
  keepPane,
  async closePane(agent) {
    const place = tmuxPlace.parse(agent.place);
    await (place.pane?.isLent ? (await import('./guest.js')).leave(place, agent.sessionId) : closePane(agent));
  },
  address(place) {
    const { pane } = tmuxPlace.parse(place);
    return pane ? { socket: pane.socket, pane: pane.id } : null;
  },
  openTerminal: async (running, onViewed) => (await import('./terminal.js')).openTerminal(running, onViewed),
  lastAttended,
  attach: async (running) => (await import('./attach.js')).attach(running),
  relay: async (running, watcher) => (await import('./relay.js')).relay(running, watcher),
  lending: () => import('./users-panes.js'),
  openDisplay: (_home, onFault) => new TmuxDisplay(onFault),
};
