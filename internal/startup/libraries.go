package startup

import _ "unsafe" // for go:linkname

// awsTasks has each package after those that it imports.
// In a test that does not link a package, its task is empty.
var awsTasks = []*task{
	&agentCoreSchemas, &agentCoreEndpoints, &agentCoreClient,
	&controlSchemas, &controlEndpoints, &controlClient,
	&bedrockSchemas, &bedrockEndpoints, &bedrockClient,
	&s3Endpoints, &s3Client,
	&vectorsEndpoints, &vectorsClient,
	&signInSchemas, &signInEndpoints, &signInClient,
	&ssoSchemas, &ssoEndpoints, &ssoClient,
	&oidcSchemas, &oidcEndpoints, &oidcClient,
	&stsSchemas, &stsEndpoints, &stsClient,
}

// unusedTasks never run. The MCP client links its library's server, and only that checks JSON Schemas.
var unusedTasks = []*task{&jsonSchema}

//go:linkname jsonSchema github.com/santhosh-tekuri/jsonschema/v6..inittask
var jsonSchema task

//go:linkname agentCoreSchemas github.com/aws/aws-sdk-go-v2/service/bedrockagentcore/schemas..inittask
var agentCoreSchemas task

//go:linkname agentCoreEndpoints github.com/aws/aws-sdk-go-v2/service/bedrockagentcore/internal/endpoints..inittask
var agentCoreEndpoints task

//go:linkname agentCoreClient github.com/aws/aws-sdk-go-v2/service/bedrockagentcore..inittask
var agentCoreClient task

//go:linkname controlSchemas github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol/schemas..inittask
var controlSchemas task

//go:linkname controlEndpoints github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol/internal/endpoints..inittask
var controlEndpoints task

//go:linkname controlClient github.com/aws/aws-sdk-go-v2/service/bedrockagentcorecontrol..inittask
var controlClient task

//go:linkname bedrockSchemas github.com/aws/aws-sdk-go-v2/service/bedrockruntime/schemas..inittask
var bedrockSchemas task

//go:linkname bedrockEndpoints github.com/aws/aws-sdk-go-v2/service/bedrockruntime/internal/endpoints..inittask
var bedrockEndpoints task

//go:linkname bedrockClient github.com/aws/aws-sdk-go-v2/service/bedrockruntime..inittask
var bedrockClient task

//go:linkname s3Endpoints github.com/aws/aws-sdk-go-v2/service/s3/internal/endpoints..inittask
var s3Endpoints task

//go:linkname s3Client github.com/aws/aws-sdk-go-v2/service/s3..inittask
var s3Client task

//go:linkname vectorsEndpoints github.com/aws/aws-sdk-go-v2/service/s3vectors/internal/endpoints..inittask
var vectorsEndpoints task

//go:linkname vectorsClient github.com/aws/aws-sdk-go-v2/service/s3vectors..inittask
var vectorsClient task

//go:linkname signInSchemas github.com/aws/aws-sdk-go-v2/service/signin/schemas..inittask
var signInSchemas task

//go:linkname signInEndpoints github.com/aws/aws-sdk-go-v2/service/signin/internal/endpoints..inittask
var signInEndpoints task

//go:linkname signInClient github.com/aws/aws-sdk-go-v2/service/signin..inittask
var signInClient task

//go:linkname ssoSchemas github.com/aws/aws-sdk-go-v2/service/sso/schemas..inittask
var ssoSchemas task

//go:linkname ssoEndpoints github.com/aws/aws-sdk-go-v2/service/sso/internal/endpoints..inittask
var ssoEndpoints task

//go:linkname ssoClient github.com/aws/aws-sdk-go-v2/service/sso..inittask
var ssoClient task

//go:linkname oidcSchemas github.com/aws/aws-sdk-go-v2/service/ssooidc/schemas..inittask
var oidcSchemas task

//go:linkname oidcEndpoints github.com/aws/aws-sdk-go-v2/service/ssooidc/internal/endpoints..inittask
var oidcEndpoints task

//go:linkname oidcClient github.com/aws/aws-sdk-go-v2/service/ssooidc..inittask
var oidcClient task

//go:linkname stsSchemas github.com/aws/aws-sdk-go-v2/service/sts/schemas..inittask
var stsSchemas task

//go:linkname stsEndpoints github.com/aws/aws-sdk-go-v2/service/sts/internal/endpoints..inittask
var stsEndpoints task

//go:linkname stsClient github.com/aws/aws-sdk-go-v2/service/sts..inittask
var stsClient task
