import { NexusCommand, requiredArg } from '../../cli/command.js';
import { connecting, INSTALL_FLAG, MACHINE } from '../../cli/machines.js';
import { machineLine } from '../../ui/machines.js';

export class MachineConnect extends NexusCommand {
  static override summary = 'Connect to a machine now.';
  static override description =
    'ssh may ask for a password or a second factor. The command returns once the link is up, and the link outlives the terminal. After a refused login or a changed host key, Nexus stops connecting by itself until you run this.';
  static override examples = ['nexus machine connect box', 'nexus machine connect box --install'];
  static override args = { name: requiredArg(MACHINE) };
  static override flags = INSTALL_FLAG;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MachineConnect);
    this.out.print(await this.nexus.connectMachine(args.name, connecting(this.out, flags)), machineLine);
  }
}
