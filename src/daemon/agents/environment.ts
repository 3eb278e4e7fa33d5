import type { Harness } from '../../harnesses/harness.js';
import { BUILT_IN } from '../../harnesses/registry.js';
import type { Environment } from '../../system/programs.js';

const OWN_MARKERS = ['NEXUS_*', 'TMUX', 'TMUX_PANE'];
const SETTINGS = ['NEXUS_HOME', 'NEXUS_PORTABLE'];

/** A shell's environment without what marks it as a pane's or another agent's. */
export function withoutMarkers(env: Environment): Environment {
  const markers = [...OWN_MARKERS, ...BUILT_IN.flatMap((harness) => harness.markers)];
  const isMarker = (name: string): boolean =>
    markers.some((marker) => (marker.endsWith('*') ? name.startsWith(marker.slice(0, -1)) : name === marker));
  return pick(env, (name) => SETTINGS.includes(name) || !isMarker(name));
}

/** The little of an environment that may go on disk. */
export function storable(env: Environment, harness: Harness): Environment {
  return pick(env, (name) => name === 'PATH' || harness.configVariables.includes(name));
}

/** For when the launching shell's environment has been forgotten: a human caller's, under what was stored. */
export function restored(stored: Environment, human: Environment, harness: Harness): Environment {
  return { ...pick(withoutMarkers(human), (name) => !harness.configVariables.includes(name)), ...stored };
}

function pick(env: Environment, keeps: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keeps(name)));
}
