import { Flags } from '@oclif/core';
import { NexusCommand, optionalArg, requiredArg } from '../../cli/command.js';
import { connecting, INSTALL_FLAG, splitCommand } from '../../cli/machines.js';
import { addedLines } from '../../ui/machines.js';

export class MachineAdd extends NexusCommand {
  static override summary = 'Link another machine, over your own ssh.';
  static override description =
    'Its agents are then NAME@MACHINE here. It needs Node and Nexus on the PATH of its login shell. In a terminal, ssh may ask for a password. Nothing is added unless the link comes up.';
  static override examples = [
    'nexus machine add box',
    'nexus machine add gpu me@gpu.example.com --install',
    'nexus machine add work --command "podman exec -i work"',
  ];
  static override args = {
    name: requiredArg('What to call it here.'),
    destination: optionalArg('As you would give it to ssh. Default: the name.'),
  };
  static override flags = {
    command: Flags.string({
      description: 'In place of a destination, any prefix that runs a program over there and passes its input on.',
      helpValue: 'PREFIX',
    }),
    ...INSTALL_FLAG,
    as: Flags.string({
      description: 'What its agents call this machine. Default: the short hostname.',
      helpValue: 'NAME',
    }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MachineAdd);
    const command = flags.command === undefined ? undefined : splitCommand(flags.command);
    const options = { destination: args.destination, command, as: flags.as, ...connecting(this.out, flags) };
    this.out.print(await this.nexus.addMachine(args.name, options), addedLines);
  }
}
