import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { deviceLine, deviceTable } from '../../ui/web.js';

export class WebDevices extends NexusCommand {
  static override summary = 'List the browsers that are paired, or revoke one.';
  static override description = 'A device that is revoked is shut out at once, also from a page that it has open.';
  static override examples = ['nexus web devices', 'nexus web devices --revoke d_4k9x2a'];
  static override flags = { revoke: Flags.string({ helpValue: 'ID', description: 'Shut this device out.' }) };

  async run(): Promise<void> {
    const { flags } = await this.parse(WebDevices);
    if (flags.revoke === undefined) return this.out.print(await this.nexus.devices(), deviceTable);
    this.out.print(await this.nexus.revokeDevice(flags.revoke), (device) => deviceLine(device, 'revoked'));
  }
}
