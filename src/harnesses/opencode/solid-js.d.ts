/** OpenCode's TUI hands this module to its plugins, so it is not a dependency. */
declare module 'solid-js' {
  export function createRoot<T>(setUp: (dispose: () => void) => T): T;
  export function createEffect(effect: () => void): void;
}
