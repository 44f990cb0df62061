// Etcd runs a one-member etcd on loopback, with its pprof endpoints on.
//
//	etcd DIR CLIENT_PORT PEER_PORT
package main

import (
	"log"
	"net/url"
	"os"

	"go.etcd.io/etcd/server/v3/embed"
)

func main() {
	at := func(port string) []url.URL { return []url.URL{{Scheme: "http", Host: "127.0.0.1:" + port}} }
	config := embed.NewConfig()
	config.Dir, config.EnablePprof, config.LogLevel = os.Args[1], true, "error"
	config.ListenClientUrls, config.AdvertiseClientUrls = at(os.Args[2]), at(os.Args[2])
	config.ListenPeerUrls, config.AdvertisePeerUrls = at(os.Args[3]), at(os.Args[3])
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	server, err := embed.StartEtcd(config)
	if err != nil {
		log.Fatal(err)
	}
	<-server.Server.ReadyNotify()
	log.Print("running [etcd]")
	log.Fatal(<-server.Err())
}
