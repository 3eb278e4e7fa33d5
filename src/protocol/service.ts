export type ServiceManager = 'systemd' | 'launchd';

/** What starts a home's daemon at login. */
export interface Service {
  manager: ServiceManager;
  /** The unit's name, or the agent's label. */
  name: string;
  file: string;
  /** It also runs `nexus restore`. */
  restore: boolean;
  /** Only if a second one keeps `nexus web` running. */
  web?: { name: string; file: string };
}

export interface Installed extends Service {
  /** Null once the manager has taken the file. Otherwise why it has not, and what to do. */
  problem: string | null;
}

export interface Uninstalled {
  /** Null if there was none. */
  removed: Service | null;
}
