#!/usr/bin/env node
import { action } from '../cli/action.ts';
import { addAgentCommands } from '../cli/commands/agent.ts';
import { addAuditCommands } from '../cli/commands/audit.ts';
import { addBackupCommands, addMoveCommand } from '../cli/commands/backup.ts';
import { addBrowserCommands } from '../cli/commands/browser.ts';
import { addChannelCommands } from '../cli/commands/channel.ts';
import { addDoctorCommand } from '../cli/commands/doctor.ts';
import { addFileCommands } from '../cli/commands/file.ts';
import { addGrantCommands } from '../cli/commands/grant.ts';
import { addKeyCommands } from '../cli/commands/key.ts';
import { addMcpCommand } from '../cli/commands/mcp.ts';
import { addMcpServerCommands } from '../cli/commands/mcp-server.ts';
import { addMemberCommands } from '../cli/commands/member.ts';
import { addModelCommands } from '../cli/commands/model.ts';
import { addPersonaCommands } from '../cli/commands/persona.ts';
import { addPrivateHostCommands } from '../cli/commands/private-host.ts';
import { addProcedureCommands } from '../cli/commands/procedure.ts';
import { addReadCommand } from '../cli/commands/read.ts';
import { addRequestCommands } from '../cli/commands/request.ts';
import { addRunCommands } from '../cli/commands/run.ts';
import { addScheduleCommands } from '../cli/commands/schedule.ts';
import { addSiteCommands } from '../cli/commands/site.ts';
import { addToolCommand } from '../cli/commands/tool.ts';
import { addTranscriptCommand } from '../cli/commands/transcript.ts';
import { createProgram, runProgram } from '../cli/program.ts';
import { addServeCommand } from './serve.ts';

// Every command pays for what is imported here, so anything heavy is imported where it is used.
const program = createProgram();
addServeCommand(program);
program
  .command('demo')
  .description('watch an agent read a bundled shop behind its login; touches none of your data')
  .action(action(async (context) => (await import('./demo/demo.ts')).demo(context)));
addSiteCommands(program, async () => (await import('./capture.ts')).openCaptureWindow());
addAgentCommands(program);
addGrantCommands(program);
addRequestCommands(program);
addPersonaCommands(program);
addProcedureCommands(program);
addReadCommand(program);
addBrowserCommands(program);
addToolCommand(program);
addMcpCommand(program, async (...asked) => (await import('../server/mcp-server.ts')).answerInOutage(...asked));
addRunCommands(program);
addTranscriptCommand(program);
addFileCommands(program);
addScheduleCommands(program);
addChannelCommands(program);
addModelCommands(program);
addMcpServerCommands(program);
addMemberCommands(program);
addPrivateHostCommands(program);
addAuditCommands(program);
addKeyCommands(program);
addBackupCommands(program, async (file, options) => (await import('./restore.ts')).restore(file, options));
addMoveCommand(program, async () => (await import('./move.ts')).moveToPostgres());
addDoctorCommand(program, async () => (await import('../engines/chromium/try-chromium.ts')).tryChromium());
void runProgram(program);
