#!/usr/bin/env node
import { addAgentCommands } from '../cli/commands/agent.ts';
import { addAuditCommands } from '../cli/commands/audit.ts';
import { addBrowserCommands } from '../cli/commands/browser.ts';
import { addDoctorCommand } from '../cli/commands/doctor.ts';
import { addGrantCommands } from '../cli/commands/grant.ts';
import { addMcpCommand } from '../cli/commands/mcp.ts';
import { addMcpServerCommands } from '../cli/commands/mcp-server.ts';
import { addMemberCommands } from '../cli/commands/member.ts';
import { addModelCommands } from '../cli/commands/model.ts';
import { addPersonaCommands } from '../cli/commands/persona.ts';
import { addReadCommand } from '../cli/commands/read.ts';
import { addRunCommands } from '../cli/commands/run.ts';
import { addSiteCommands } from '../cli/commands/site.ts';
import { addToolCommand } from '../cli/commands/tool.ts';
import { createProgram, runProgram } from '../cli/program.ts';
import { addDemoCommand } from './demo/command.ts';
import { addServeCommand } from './serve.ts';

// Every command pays for what is imported here, so anything heavy is imported where it is used.
const program = createProgram();
addServeCommand(program);
addDemoCommand(program);
addSiteCommands(program);
addAgentCommands(program);
addGrantCommands(program);
addPersonaCommands(program);
addReadCommand(program);
addBrowserCommands(program);
addToolCommand(program);
addMcpCommand(program);
addRunCommands(program);
addModelCommands(program);
addMcpServerCommands(program);
addMemberCommands(program);
addAuditCommands(program);
addDoctorCommand(program, async () => (await import('../browser/find-chromium.ts')).findChromium());
void runProgram(program);
