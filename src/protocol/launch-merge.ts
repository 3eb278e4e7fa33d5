// How a launch's options meet their defaults. Team files and the daemon both merge with this.
import type { LaunchChoices } from './launch-options.js';

/** Later layers win. A default gives way, too, where it cannot stand with what a later layer says. */
export function mergeLaunch(...layers: LaunchChoices[]): LaunchChoices {
  return layers.map(given).reduce((defaults, own) => {
    const merged = { ...defaults, ...ruledOutBy(own, defaults), ...own };
    const env = merged.env && { ...defaults.env, ...own.env };
    const worktree = merged.worktree && { ...defaults.worktree, ...given(own.worktree ?? {}) };
    return given({ ...merged, env, worktree });
  }, {});
}

function ruledOutBy({ mode, backend, placement }: LaunchChoices, defaults: LaunchChoices): LaunchChoices {
  const headed = mode === 'headed' || backend !== undefined || placement !== undefined;
  return {
    ...(mode === 'headless' && { backend: undefined, placement: undefined }),
    ...(headed && mode !== 'headless' && { permissions: undefined }),
    ...(headed && defaults.mode === 'headless' && { mode: undefined }),
    ...(backend === 'pty' && { placement: undefined }),
    ...(placement && defaults.backend === 'pty' && { backend: undefined }),
  };
}

function given<Choices extends object>(choices: Choices): Choices {
  return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined)) as Choices;
}
