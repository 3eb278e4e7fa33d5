import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { installCopy } from './install-copy.js';
import type { World } from './world.js';

/** The disk under a world's NEXUS_HOME. */
export interface Disk {
  spoil(): void;
  mend(): void;
}

/** Makes each write of the daemon and the hosts fail halfway with an error code. This works on any system. */
export function simulatedDisk(world: World, code: string): Disk {
  const flag = join(world.root, 'disk-fault');
  installCopy(world).preload(`
    const fs = require('node:fs');
    const write = fs.writeFileSync;
    fs.writeFileSync = (file, data, options) => {
      if (!fs.existsSync(${JSON.stringify(flag)})) return write(file, data, options);
      write(file, data.slice(0, data.length / 2), options);
      throw Object.assign(new Error('${code}: simulated'), { code: '${code}' });
    };`);
  return { spoil: () => writeFileSync(flag, ''), mend: () => rmSync(flag) };
}

export function canMount() {
  return (
    process.getuid?.() === 0 &&
    !execaSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'none', '/mnt'], { reject: false }).failed
  );
}

/** A real file system that is really filled. It takes root, on Linux. */
export function smallDisk(world: World): Disk {
  const home = world.directory(world.nexusHome);
  execaSync('mount', ['-t', 'tmpfs', '-o', 'size=24m,mode=700', 'none', home]);
  onTestFinished(() => void execaSync('umount', ['--lazy', home]));
  const ballast = join(home, 'ballast');
  return {
    spoil: () => void execaSync('dd', ['if=/dev/zero', `of=${ballast}`, 'bs=4096'], { reject: false }),
    mend: () => rmSync(ballast),
  };
}
