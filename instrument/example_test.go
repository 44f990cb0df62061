package instrument_test

import (
	"fmt"
	"log"

	"github.com/goconsole/goconsole/instrument"
	"google.golang.org/grpc"
)

func ExampleStart() {
	server, err := instrument.Start(instrument.WithAddress("127.0.0.1:0"))
	if err != nil {
		log.Print(err) // the program can go on without it
	}
	for _, addr := range server.Addrs() {
		fmt.Println(addr.Network())
	}
	fmt.Println(server.Close())
	// Output:
	// unix
	// tcp
	// <nil>
}

func ExampleRegister() {
	server := grpc.NewServer()
	if err := instrument.Register(server); err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.GetServiceInfo()["goconsole.v1.ConsoleService"].Metadata)
	// Output: goconsole/v1/console.proto
}
